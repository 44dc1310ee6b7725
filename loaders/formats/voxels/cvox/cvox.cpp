#include "loaders/formats/voxels/cvox/cvox.h"

#include "loaders/formats/voxels/cvox/cvox_codec.h"

namespace cairn {
namespace {

class FileResource final : public Resource {
public:
    explicit FileResource(FileHandle file) : file_(std::make_shared<const FileHandle>(std::move(file))) {}

    std::string get_name() const override { return "cached .cvox file"; }

    void fetch(std::optional<ByteRange> range, RequestHandlePtr /*request_handle*/,
               FetchCallback on_fetched) const override {
        on_fetched([file = file_, range] { return file->read(range); });
    }

private:
    std::shared_ptr<const FileHandle> file_;
};

struct CvoxFooter {
    cvox::Description description;
    Bytes root_page;
};

CvoxFooter read_footer(const Resource& file, const Bytes& header_bytes, const std::stop_token& stop_token) {
    const auto header = header_bytes.at<cvox::Header>(0);
    if (header.version != cvox::Header{}.version) {
        throw_error(DiagnosticCode::unsupported, "unsupported .cvox version {} (expected {})", header.version,
                    cvox::Header{}.version);
    }
    const ByteRange range = header.get_footer_range();
    const Bytes footer_bytes = range.end() <= header_bytes.size() ? header_bytes.slice(range.offset, range.size)
                                                                  : start_read(file, range, stop_token)();
    if (footer_bytes.size() < range.size) {
        throw_error(DiagnosticCode::corrupt_data,
                    "truncated .cvox file: the footer at offset {} has {} bytes (expected {})", range.offset,
                    footer_bytes.size(), range.size);
    }
    return {cvox::decode_description(footer_bytes.slice(0, header.description_size)),
            footer_bytes.slice_tail(header.description_size)};
}

class CvoxSource final : public VoxelSource {
public:
    CvoxSource(std::shared_ptr<const Resource> file, const CvoxFooter& footer, std::function<void()> on_corruption)
        : VoxelSource(footer.description.cloud, footer.description.volume),
          file_(std::move(file)),
          on_corruption_(std::move(on_corruption)),
          initial_records_(read_page(*this, {}, footer.root_page)) {}

    std::vector<NodeRecord> get_initial_records() const override { return initial_records_; }
    DataLocation locate_page(const NodeRecord& node) const override { return {file_, node.range}; }
    DataLocation locate_content(const NodeRecord& node) const override { return {file_, node.range}; }

    std::vector<NodeRecord> decode_page(const NodeRecord& /*node*/, const Bytes& bytes) const override {
        std::vector<NodeRecord> records =
            decode_and_report_corruption([&] { return cvox::decode_page(bytes, get_volume().depth); });
        for (NodeRecord& record : records) estimate_cost(record);
        return records;
    }

    Brick decode_brick(const NodeRecord& node, const Bytes& bytes) const override {
        const bool is_byte_shuffled = has_float_values(get_volume().kind, get_volume().get_level(node.key));
        return decode_and_report_corruption([&] { return cvox::decode_brick(bytes, is_byte_shuffled); });
    }

private:
    template <typename Decode>
    std::invoke_result_t<Decode> decode_and_report_corruption(const Decode& decode) const {
        try {
            return decode();
        } catch (const Error&) {
            on_corruption_();
            throw;
        }
    }

    std::shared_ptr<const Resource> file_;
    std::function<void()> on_corruption_;
    std::vector<NodeRecord> initial_records_;
};

VoxelSourcePtr open_cvox(const OpenContext& context) {
    CvoxFooter footer = read_footer(*context.file, context.header_bytes, context.stop_token);
    footer.description.cloud.name = std::filesystem::path(context.file->get_path()).filename();
    footer.description.cloud.format = "cvox";
    footer.description.cloud.diagnostics.clear();
    footer.description.volume.grid_names.clear();
    footer.description.volume.is_from_points = false;
    return std::make_shared<const CvoxSource>(context.file, footer, [] {});
}

}  // namespace

bool is_cvox(const Bytes& header_bytes) {
    // The two high bytes of the version are zero, which rules out a text file that starts with "CVOX".
    return header_bytes.as_text().starts_with("CVOX") &&
           (header_bytes.size() < 8 || header_bytes.at<std::uint16_t>(6) == 0);
}

Format make_cvox_format() {
    return {"CVOX", "", "*.cvox", "application/x-cairn-voxels", is_cvox, open_cvox};
}

CachedCvox open_cached_cvox(FileHandle file, std::function<void()> on_corruption) {
    const Bytes header_bytes = file.read(ByteRange{0, sizeof(cvox::Header)});
    const auto resource = std::make_shared<const FileResource>(std::move(file));
    const CvoxFooter footer = read_footer(*resource, header_bytes, {});
    return {std::make_shared<const CvoxSource>(resource, footer, std::move(on_corruption)),
            footer.description.fingerprint};
}

}  // namespace cairn
