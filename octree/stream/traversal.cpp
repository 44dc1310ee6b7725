#include "octree/stream/traversal.h"

#include "octree/core/concurrent_queue.h"
#include "octree/core/executor.h"
#include "octree/core/scope_guard.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace cairn {
namespace {

constexpr std::size_t max_in_flight = 64;

struct ReadResult {
    std::vector<NodeRecord> records{};
    std::optional<Diagnostic> error{};
    std::exception_ptr abort_exception{};
};

class TreeTraverser {
public:
    TreeTraverser(const TreeSource& source, const TraversalOptions& options)
        : source_(&source),
          options_(&options),
          pending_nodes_(source.get_initial_records()),
          diagnostics_(source.get_info().diagnostics) {}

    Diagnostics run() {
        const std::stop_callback cancel_callback(options_->stop_token, [&] {
            results_.push({.abort_exception = make_exception({DiagnosticCode::cancelled, "cancelled"})});
        });
        const ScopeGuard cancel_guard([&] { request_handle_->cancelled = true; });
        while (!pending_nodes_.empty() || in_flight_count_ > 0) {
            while (!pending_nodes_.empty() && in_flight_count_ < max_in_flight) {
                const NodeRecord node = pending_nodes_.back();
                pending_nodes_.pop_back();
                if (should_load(node)) start_load(node);
            }
            if (in_flight_count_ > 0) results_.wait();
            for (ReadResult& result : results_.pop_all()) process_result(std::move(result));
        }
        std::ranges::sort(diagnostics_, {}, &Diagnostic::to_string);
        return std::move(diagnostics_);
    }

private:
    bool should_load(const NodeRecord& node) {
        if (!node.has_page) return node.has_content && options_->should_read_content(node);
        // Visit each page once: a page listed twice on each of many levels would be read exponentially often.
        const auto& [level, cell] = node.key;
        return visited_pages_.emplace(level, cell.x, cell.y, cell.z).second &&
               (!options_->should_read_page || options_->should_read_page(node));
    }

    void start_load(const NodeRecord& node) {
        const DataLocation location = node.has_page ? source_->locate_page(node) : source_->locate_content(node);
        ++in_flight_count_;
        fetch_and_enqueue(location, request_handle_, executor_.get_task_queue(),
                          [this, node, location](const DeferredRead& deferred_read) {
                              results_.push(read_node(node, location, deferred_read));
                          });
    }

    ReadResult read_node(const NodeRecord& node, const DataLocation& location, const DeferredRead& deferred_read) const
        try {
        if (node.has_page) return {read_page(*source_, node, deferred_read())};
        options_->on_content(node, deferred_read());
        return {};
    } catch (const OperationAborted&) {
        return {.abort_exception = std::current_exception()};
    } catch (const std::exception& error) {
        // The content of a node may still be readable when its hierarchy page is not.
        NodeRecord fallback_record = node;
        fallback_record.has_content = node.has_content && node.has_page;
        fallback_record.has_page = false;
        return {{fallback_record}, to_diagnostic(error).with_source(describe_node(location, node.key))};
    }

    void process_result(ReadResult result) {
        if (result.abort_exception) std::rethrow_exception(result.abort_exception);
        --in_flight_count_;
        pending_nodes_.insert(pending_nodes_.end(), result.records.begin(), result.records.end());
        if (result.error) diagnostics_.push_back(std::move(*result.error));
    }

    const TreeSource* source_;
    const TraversalOptions* options_;
    std::vector<NodeRecord> pending_nodes_;
    Diagnostics diagnostics_;
    std::set<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t, std::uint64_t>> visited_pages_;
    std::size_t in_flight_count_ = 0;
    RequestHandlePtr request_handle_ = std::make_shared<RequestHandle>();
    ConcurrentQueue<ReadResult> results_;
    Executor executor_;  ///< Declared last, so that the workers stop before the members that they use are destroyed.
};

}  // namespace

Diagnostics traverse_tree(const TreeSource& source, const TraversalOptions& options) {
    return TreeTraverser(source, options).run();
}

}  // namespace cairn
