#include "octree/stream/tree_reader.h"

#include "octree/stream/traversal.h"

#include <algorithm>
#include <mutex>

namespace cairn {
namespace {

/// Number of nodes requested in advance, to hide server latency.
constexpr std::size_t prefetch_node_count = 24;

using NodeDecoder = decltype(RecordDecoder::decode);

class TreeReader final : public PointReader {
public:
    TreeReader(Description description, TreeSourcePtr source, NodeDecoder decode, std::vector<NodeRecord> nodes,
               std::stop_token stop_token)
        : PointReader(std::move(description)),
          source_(std::move(source)),
          decode_(std::move(decode)),
          nodes_(std::move(nodes)),
          stop_token_(std::move(stop_token)) {}

    void read(std::size_t chunk_index, const RecordSink& sink) const override {
        decode_chunk(chunk_index, take_read_and_prefetch(chunk_index), sink);
    }

    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const override {
        for (const Interval& interval : intervals) {
            const std::optional<SampledChunk> sampled_chunk =
                find_first_chunk(interval, nodes_.size(), points_per_interval);
            if (!sampled_chunk) continue;
            decode_chunk(
                sampled_chunk->index, start_chunk_read(sampled_chunk->index), [&](std::span<const std::byte> records) {
                    const std::size_t step_bytes =
                        (records.size() / get_layout().stride / sampled_chunk->point_count + 1) * get_layout().stride;
                    for (std::size_t byte_offset = 0; byte_offset < records.size(); byte_offset += step_bytes)
                        sink(records.subspan(byte_offset, get_layout().stride));
                });
        }
    }

private:
    DeferredRead start_chunk_read(std::size_t chunk_index) const {
        return start_node_read(*source_, nodes_[chunk_index], stop_token_);
    }

    DeferredRead take_read_and_prefetch(std::size_t chunk_index) const {
        const std::scoped_lock lock(mutex_);
        auto prefetched_entry = prefetched_reads_.extract(chunk_index);
        DeferredRead deferred_read =
            prefetched_entry ? std::move(prefetched_entry.mapped()) : start_chunk_read(chunk_index);
        if (!prefetched_entry) {
            next_prefetch_index_ =
                prefetched_reads_.empty() ? chunk_index + 1 : std::max(chunk_index + 1, next_prefetch_index_);
        }
        for (; next_prefetch_index_ < std::min(chunk_index + prefetch_node_count, nodes_.size());
             ++next_prefetch_index_)
            prefetched_reads_[next_prefetch_index_] = start_chunk_read(next_prefetch_index_);
        return deferred_read;
    }

    void decode_chunk(std::size_t chunk_index, const DeferredRead& deferred_read, const RecordSink& sink) const {
        const NodeRecord& node = nodes_[chunk_index];
        try {
            decode_(node, deferred_read(), sink);
        } catch (const Error& error) {
            throw_diagnostic(
                error.get_diagnostic().with_source(describe_node(source_->locate_content(node), node.key)));
        }
    }

    TreeSourcePtr source_;
    NodeDecoder decode_;
    std::vector<NodeRecord> nodes_;
    std::stop_token stop_token_;
    mutable std::mutex mutex_;
    mutable std::map<std::size_t, DeferredRead> prefetched_reads_;
    mutable std::size_t next_prefetch_index_ = 0;
};

}  // namespace

PointReaderPtr create_tree_reader(const TreeSourcePtr& source, const std::stop_token& stop_token,
                                  const BoxPredicate& should_include, int detail_level) {
    PointReader::Description description{.info = static_cast<const CloudInfo&>(source->get_info()),
                                         .has_exact_positions = true};
    std::vector<NodeRecord> nodes;
    if (should_include) description.info.point_count.reset();
    const BoxPredicate may_contain_points = should_include ? should_include : [](const Box&) { return true; };
    const auto should_visit = [&](const NodeRecord& node) {
        const TreeInfo& info = source->get_info();
        if (info.traits.refinement == Refinement::replacing &&
            info.max_detail_level - static_cast<int>(node.key.level) < detail_level)
            return false;
        return node.key.level == 0 || may_contain_points(source->get_node_bounds(node.key));
    };
    const auto collect_node = [&](const NodeRecord& node) {
        if (should_visit(node)) nodes.push_back(node);
        return false;
    };
    description.info.diagnostics = traverse_tree(*source, {collect_node, {}, should_visit, stop_token});
    std::ranges::sort(nodes, {},
                      [](const NodeRecord& record) { return std::pair(record.key.level, record.range.offset); });
    description.chunk_count = nodes.size();

    RecordDecoder decoder = source->make_record_decoder(nodes, detail_level, may_contain_points, stop_token);
    description.layout = std::move(decoder.layout);
    description.estimated_point_count = decoder.estimated_record_count;
    return std::make_shared<TreeReader>(std::move(description), source, std::move(decoder.decode), std::move(nodes),
                                        stop_token);
}

}  // namespace cairn
