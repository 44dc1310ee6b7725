#pragma once

#include "octree/tree/tree_source.h"

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

namespace cairn {

struct TraversalOptions {
    /// Called on the calling thread for every node that has content. Returns true to read the content.
    std::function<bool(const NodeRecord&)> should_read_content;
    /// Called concurrently on worker threads.
    std::function<void(const NodeRecord&, const Bytes&)> on_content{};
    /// Optional. Returns true to read the hierarchy page of a node.
    std::function<bool(const NodeRecord&)> should_read_page{};

    std::stop_token stop_token{};
};

/// Reads the hierarchy and the nodes that `options` selects, in bounded memory. Blocks until finished. Returns a
/// diagnostic for each unreadable page or node. An `OperationAborted` aborts the traversal.
Diagnostics traverse_tree(const TreeSource& source, const TraversalOptions& options);

}  // namespace cairn
