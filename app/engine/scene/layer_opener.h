#pragma once

#include "loaders/dataset/open/open_dataset.h"
#include "octree/core/concurrent_queue.h"
#include "octree/core/executor.h"

#include <atomic>
#include <optional>

namespace cairn {

/// Opens a layer's sources in a job, and indexes them if necessary. The destructor cancels the job without waiting.
class LayerOpener {
public:
    enum class Mode : std::uint8_t {
        open,
        group,  ///< Only groups the URIs into layers.
    };

    struct LoadStatus {
        TreeSourcePtr source{};  ///< The latest source, or null if unchanged. An overview until opening succeeds.
        std::vector<std::vector<std::string>> groups{};
        std::optional<Diagnostic> error{};
        bool is_done = false;
    };

    /// `on_overview` is called on the job's thread when an overview is available. `executor` reports completion.
    LayerOpener(Executor& executor, Mode mode, std::vector<std::string> uris, FileSystem& file_system,
                LoadOptions options, std::function<void()> on_overview);

    /// Returns the changes since the last call. Must not be called again once `is_done` is true.
    LoadStatus take_status();

    void cancel() { job_.cancel(); }

    /// Returns a fraction from 0 to 1, or `std::nullopt` before indexing starts.
    std::optional<double> get_progress() const;

private:
    struct SharedState {
        ConcurrentQueue<TreeSourcePtr> overviews;
        std::atomic<bool> is_indexing = false;
    };

    std::shared_ptr<SharedState> state_ = std::make_shared<SharedState>();
    Job<LoadStatus> job_;
};

}  // namespace cairn
