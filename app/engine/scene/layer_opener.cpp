#include "app/engine/scene/layer_opener.h"

#include "loaders/io/file_system.h"
#include "octree/core/error.h"

namespace cairn {

LayerOpener::LayerOpener(Executor& executor, Mode mode, std::vector<std::string> uris, FileSystem& file_system,
                         LoadOptions options, std::function<void()> on_overview)
    : job_(executor.start_job([state = state_, mode, uris = std::move(uris), &file_system, options = std::move(options),
                               on_overview = std::move(on_overview)](const TaskContext& task) {
          const auto report_progress = [&](double fraction) {
              task.on_progress(fraction);
              state->is_indexing = true;
          };
          const auto publish_overview = [&](const TreeSourcePtr& overview) {
              state->overviews.push(overview);
              on_overview();
          };
          LoadStatus status{.is_done = true};
          try {
              if (mode == Mode::group) {
                  status.groups = group_into_layers(uris, file_system, task.stop_token);
              } else {
                  status.source = open_tree(find_dataset(uris, file_system, task.stop_token), options,
                                            {task.stop_token, report_progress}, publish_overview);
              }
          } catch (const Error& error) {
              status.error = error.get_diagnostic();
          } catch (const std::exception& error) {
              status.error = to_diagnostic(error).with_source(redact_credentials(uris.front()));
          }
          return status;
      })) {}

LayerOpener::LoadStatus LayerOpener::take_status() {
    LoadStatus status = job_.is_done() ? job_.take_result() : LoadStatus{};
    if (const std::vector<TreeSourcePtr> overviews = state_->overviews.pop_all(); !status.source && !overviews.empty())
        status.source = overviews.back();
    return status;
}

std::optional<double> LayerOpener::get_progress() const {
    return state_->is_indexing ? std::optional(job_.get_progress()) : std::nullopt;
}

}  // namespace cairn
