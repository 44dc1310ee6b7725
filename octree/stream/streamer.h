#pragma once

#include "octree/core/concurrent_queue.h"
#include "octree/core/executor.h"
#include "octree/select/selection.h"

#include <map>
#include <variant>

namespace cairn {

/// Keeps the selected nodes of a set of trees in memory. Not thread-safe; no method blocks.
class Streamer {
public:
    struct LoadFailure {
        const Tree* tree;
        Diagnostic diagnostic;
    };

    struct CompletedLoads {
        bool has_changes = false;  ///< True if a tree has new nodes or points.
        std::vector<LoadFailure> failures;
    };

    /// `on_load_completed` is called on a worker thread when `process_completed_loads` has results to process.
    explicit Streamer(std::function<void()> on_load_completed, ExecutorOptions executor_options = {});
    ~Streamer();

    /// Adds the loaded pages and node contents to their trees.
    CompletedLoads process_completed_loads();

    /// Starts the missing loads of `selections`, cancels loads that are no longer selected, and evicts the least
    /// recently used nodes until blocks and pending loads fit in `memory_limit_bytes`. Selected nodes are never
    /// evicted.
    void request_nodes(std::span<const Selection* const> selections, std::uint64_t memory_limit_bytes);

    /// Allows the loads that failed with `DiagnosticCode::server_unavailable` to be requested again.
    void resume_suspended_loads();
    bool has_suspended_loads() const { return !suspended_loads_.empty(); }

    /// Must be called before `tree` is destroyed.
    void remove_tree(const Tree& tree);

    /// Returns the number of pages and nodes that were not loaded at the last `request_nodes` call.
    std::size_t get_missing_count() const { return missing_count_; }
    std::uint64_t get_resident_bytes() const { return resident_bytes_; }

private:
    enum class LoadKind : std::uint8_t { page, content };
    using LoadKey = std::pair<Node*, LoadKind>;

    struct PendingLoad {
        Tree* tree;
        RequestHandlePtr request_handle;
        std::uint64_t estimated_bytes;  ///< Memory used while the load is in flight.
        DecodeOptions options;
    };

    struct LoadResult {
        LoadKey key;
        RequestHandlePtr request_handle;
        std::variant<std::vector<NodeRecord>, NodeContentPtr, LoadFailure> value;
    };

    static bool& get_failure_flag(const LoadKey& key);
    void request_node(const SelectedNode& selected_node, std::uint64_t loading_limit_bytes);
    void request_load(const SelectedNode& selected_node, LoadKind kind, bool can_start);
    void cancel_matching_loads(const std::function<bool(const Node&, const PendingLoad&)>& should_cancel);
    void install_content(Tree& tree, Node& node, NodeContentPtr content);
    void evict_nodes(std::uint64_t limit_bytes);

    std::function<void()> on_load_completed_;
    std::map<LoadKey, PendingLoad> loads_;
    std::vector<std::pair<const Tree*, Node*>> resident_nodes_;
    std::vector<std::pair<const Tree*, LoadKey>> suspended_loads_;
    std::uint64_t request_generation_ = 0;
    std::uint64_t loading_bytes_ = 0;
    std::uint64_t resident_bytes_ = 0;
    std::size_t missing_count_ = 0;
    ConcurrentQueue<LoadResult> results_;
    Executor executor_;  ///< Declared last, so that the workers stop before the members that they use are destroyed.
};

}  // namespace cairn
