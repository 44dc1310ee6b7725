#include "octree/stream/streamer.h"

#include "octree/core/error.h"
#include "octree/points/point_block.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t max_pending_loads = 512;
constexpr std::uint64_t max_loading_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t typical_record_bytes = 40;

/// Hierarchy pages are small and determine further loads, so they take precedence over content of similar priority.
constexpr float page_priority_factor = 16;

}  // namespace

Streamer::Streamer(std::function<void()> on_load_completed, ExecutorOptions executor_options)
    : on_load_completed_(std::move(on_load_completed)), executor_(std::move(executor_options)) {}

Streamer::~Streamer() {
    for (auto& [key, load] : loads_) load.request_handle->cancelled = true;
}

Streamer::CompletedLoads Streamer::process_completed_loads() {
    CompletedLoads completed_loads;
    for (LoadResult& result : results_.pop_all()) {
        if (result.request_handle->cancelled) continue;
        const PendingLoad load = std::move(loads_.extract(result.key).mapped());
        loading_bytes_ -= load.estimated_bytes;
        completed_loads.has_changes = true;

        Node* node = result.key.first;
        if (const auto* records = std::get_if<std::vector<NodeRecord>>(&result.value)) {
            load.tree->add_page(*node, *records);
        } else if (auto* content = std::get_if<NodeContentPtr>(&result.value)) {
            install_content(*load.tree, *node, std::move(*content));
        } else {
            get_failure_flag(result.key) = true;
            const LoadFailure& failure =
                completed_loads.failures.emplace_back(std::get<LoadFailure>(std::move(result.value)));
            if (failure.diagnostic.code == DiagnosticCode::server_unavailable)
                suspended_loads_.emplace_back(load.tree, result.key);
        }
    }
    return completed_loads;
}

void Streamer::request_nodes(std::span<const Selection* const> selections, std::uint64_t memory_limit_bytes) {
    ++request_generation_;
    const auto for_each_selected_node = [&](const auto& visit) {
        for (const Selection* selection : selections) {
            std::ranges::for_each(selection->nodes, visit);
            if (selection->tentative_node) visit(*selection->tentative_node);
        }
    };
    std::map<const Tree*, const TreeStyle*> styles;
    for_each_selected_node([&](const SelectedNode& selected_node) {
        selected_node.node->last_selected_generation = request_generation_;
        if (selected_node.parent_index == SelectedNode::no_parent) styles[selected_node.tree] = selected_node.style;
    });
    cancel_matching_loads([&](const Node& node, const PendingLoad& load) {
        return node.last_selected_generation != request_generation_ ||
               load.options != styles.at(load.tree)->decode_options;
    });

    missing_count_ = 0;
    const std::uint64_t loading_limit_bytes = std::min(memory_limit_bytes / 4, max_loading_bytes);
    for_each_selected_node(
        [&](const SelectedNode& selected_node) { request_node(selected_node, loading_limit_bytes); });
    evict_nodes(memory_limit_bytes - std::min(loading_bytes_, loading_limit_bytes));
}

bool& Streamer::get_failure_flag(const LoadKey& key) {
    return key.second == LoadKind::page ? key.first->has_page_error : key.first->has_content_error;
}

void Streamer::resume_suspended_loads() {
    for (const auto& [tree, key] : std::exchange(suspended_loads_, {})) get_failure_flag(key) = false;
}

void Streamer::remove_tree(const Tree& tree) {
    std::erase_if(suspended_loads_, [&](const auto& entry) { return entry.first == &tree; });
    cancel_matching_loads([&](const Node&, const PendingLoad& load) { return load.tree == &tree; });
    std::erase_if(resident_nodes_, [&](const auto& entry) {
        if (entry.first == &tree) resident_bytes_ -= entry.second->content->get_memory_bytes();
        return entry.first == &tree;
    });
}

void Streamer::request_node(const SelectedNode& selected_node, std::uint64_t loading_limit_bytes) {
    const bool has_capacity = loads_.size() < max_pending_loads;
    if (selected_node.node->needs_page()) request_load(selected_node, LoadKind::page, has_capacity);
    if (selected_node.style->needs_content(*selected_node.node)) {
        request_load(selected_node, LoadKind::content,
                     has_capacity && selected_node.is_confirmed && loading_bytes_ <= loading_limit_bytes);
    }
}

void Streamer::request_load(const SelectedNode& selected_node, LoadKind kind, bool can_start) {
    ++missing_count_;
    const LoadKey key{selected_node.node, kind};
    const float priority = selected_node.priority * (kind == LoadKind::page ? page_priority_factor : 1);
    if (const auto load_it = loads_.find(key); load_it != loads_.end()) {
        load_it->second.request_handle->priority = priority;
        return;
    }
    if (!can_start) return;

    const TreeSourcePtr& source = selected_node.tree->get_source();
    const NodeRecord& record = selected_node.node->record;
    const std::uint64_t point_count =
        kind == LoadKind::content ? std::min<std::uint64_t>(record.count, PointBlock::max_point_count) : 0;
    const PendingLoad load{selected_node.tree, std::make_shared<RequestHandle>(), point_count * typical_record_bytes,
                           selected_node.style->decode_options};
    load.request_handle->priority = priority;
    load.request_handle->is_retried_by_caller = true;
    loading_bytes_ += load.estimated_bytes;
    loads_.emplace(key, load);

    const DataLocation location = kind == LoadKind::page ? source->locate_page(record) : source->locate_content(record);
    fetch_and_enqueue(location, load.request_handle, executor_.get_task_queue(),
                      [this, key, load, source, record, location](const DeferredRead& deferred_read) {
                          LoadResult result{key, load.request_handle, {}};
                          try {
                              if (key.second == LoadKind::page) {
                                  result.value = read_page(*source, record, deferred_read());
                              } else {
                                  result.value = source->decode_node(record, deferred_read(), load.options);
                              }
                          } catch (const std::exception& error) {
                              result.value = LoadFailure{
                                  load.tree, to_diagnostic(error).with_source(describe_node(location, record.key))};
                          }
                          if (results_.push(std::move(result))) on_load_completed_();
                      });
}

void Streamer::cancel_matching_loads(const std::function<bool(const Node&, const PendingLoad&)>& should_cancel) {
    std::erase_if(loads_, [&](const auto& entry) {
        const auto& [key, load] = entry;
        if (!should_cancel(*key.first, load)) return false;
        load.request_handle->cancelled = true;
        loading_bytes_ -= load.estimated_bytes;
        return true;
    });
}

void Streamer::install_content(Tree& tree, Node& node, NodeContentPtr content) {
    if (node.content) {
        resident_bytes_ -= node.content->get_memory_bytes();
    } else {
        resident_nodes_.emplace_back(&tree, &node);
    }
    resident_bytes_ += content->get_memory_bytes();
    tree.add_content(node, std::move(content));
}

void Streamer::evict_nodes(std::uint64_t limit_bytes) {
    if (resident_bytes_ <= limit_bytes) return;
    // Sort the next node to evict to the back: least recently used, then deepest.
    std::ranges::sort(resident_nodes_, {}, [&](const auto& entry) {
        return std::pair(request_generation_ - entry.second->last_selected_generation, entry.second->record.key.level);
    });
    const std::uint64_t target_bytes = limit_bytes - limit_bytes / 16;
    while (resident_bytes_ > target_bytes &&
           resident_nodes_.back().second->last_selected_generation != request_generation_) {
        NodeContentPtr& content = resident_nodes_.back().second->content;
        resident_bytes_ -= content->get_memory_bytes();
        content.reset();
        resident_nodes_.pop_back();
    }
}

}  // namespace cairn
