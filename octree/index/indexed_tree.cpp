#include "octree/index/indexed_tree.h"

namespace cairn {
namespace {

class NodeResource final : public Resource {
public:
    NodeResource(std::string name, NodeReadFunction read_node)
        : name_(std::move(name)), read_node_(std::make_shared<NodeReadFunction>(std::move(read_node))) {}

    std::string get_name() const override { return name_; }

    void fetch(std::optional<ByteRange> range, RequestHandlePtr /*request_handle*/,
               FetchCallback callback) const override {
        callback([read_node = read_node_, range] { return (*read_node)(range.value()); });
    }

private:
    std::string name_;
    std::shared_ptr<const NodeReadFunction> read_node_;
};

class IndexedTree final : public PointSource {
public:
    IndexedTree(OctreeIndex index, NodeReadFunction read_node)
        : PointSource(std::move(index.info)),
          layout_(std::move(index.layout)),
          nodes_(std::move(index.nodes)),
          file_(std::make_shared<NodeResource>("the index of " + get_info().name, std::move(read_node))) {}

    std::vector<NodeRecord> get_initial_records() const override { return nodes_; }
    DataLocation locate_page(const NodeRecord& /*node*/) const override { return {}; }
    std::vector<NodeRecord> decode_page(const NodeRecord& /*node*/, const Bytes& /*bytes*/) const override {
        return {};
    }
    DataLocation locate_content(const NodeRecord& node) const override { return {file_, node.range}; }

    PointBatch decode_points(const NodeRecord& /*node*/, const Bytes& bytes,
                             const AttributeSelection& /*requested_attributes*/) const override {
        return layout_.view_records(bytes);
    }

private:
    RecordLayout layout_;
    std::vector<NodeRecord> nodes_;
    std::shared_ptr<const Resource> file_;
};

}  // namespace

ByteRange RawNodeWriter::append(const Bytes& records, std::span<const std::byte> trailer) {
    const ByteRange range{size_.fetch_add(records.size() + trailer.size()), records.size()};
    file_->write(range.offset, records.as_span());
    file_->write(range.end(), trailer);
    return range;
}

PointSourcePtr make_indexed_tree(OctreeIndex index, NodeReadFunction read_node) {
    return std::make_shared<IndexedTree>(std::move(index), std::move(read_node));
}

PointSourcePtr build_in_memory_index(const PointReader& reader, const IndexOptions& options, const TaskContext& task) {
    const auto file = std::make_shared<FileHandle>(FileHandle::create_temporary({}));
    RawNodeWriter writer(*file);
    return make_indexed_tree(build_index(reader, writer, options, task),
                             [file](const ByteRange& range) { return file->read(range); });
}

}  // namespace cairn
