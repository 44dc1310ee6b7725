#include "app/cli/program/command_line.h"
#include "app/gui/run_window.h"
#include "octree/platform/process_limits.h"
#include "octree/platform/system_memory.h"

namespace cairn {
namespace {

std::vector<double> run_window_with_cli_options(const Options& options, FileSystem& file_system) {
    return run_window({.project = static_cast<const Project&>(options),
                       .project_path = options.project_file,
                       .is_project_modified = options.modifies_project,
                       .sources = options.sources,
                       .load_options = options.load_options,
                       .records_frame_times = options.prints_json},
                      file_system);
}

}  // namespace

}  // namespace cairn

int main(int argc, char** argv) {
    cairn::configure_allocator();
    cairn::ignore_file_size_limit_signal();
    return cairn::run_command_line({argv, static_cast<std::size_t>(argc)},
                                   {cairn::load_window_settings, cairn::run_window_with_cli_options});
}
