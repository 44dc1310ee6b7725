#include "loaders/formats/voxels/cvox/cvox_writer.h"

#include "loaders/formats/voxels/cvox/cvox.h"
#include "loaders/formats/voxels/cvox/cvox_codec.h"

#include <map>

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t levels_per_page = 4;

class FileAppender {
public:
    explicit FileAppender(const FileHandle& file) : file_(&file) {}

    /// Thread-safe.
    ByteRange append(const Bytes& bytes) {
        const ByteRange range{size_.fetch_add(bytes.size()), bytes.size()};
        file_->write(range.offset, bytes.as_span());
        return range;
    }

private:
    const FileHandle* file_;
    std::atomic<std::uint64_t> size_ = sizeof(cvox::Header);
};

/// Writes all hierarchy pages except the root page, and returns the encoded root page.
Bytes write_pages(std::span<const NodeRecord> nodes, FileAppender& appender) {
    // Deepest pages first, because a page stores the byte ranges of its child pages.
    using PageKey = std::tuple<std::uint32_t, std::uint64_t, std::uint64_t, std::uint64_t>;
    std::map<PageKey, std::vector<NodeRecord>, std::greater<>> pages{{PageKey{}, {}}};
    const auto get_page = [&](const NodeKey& key, std::uint32_t level) -> std::vector<NodeRecord>& {
        const glm::u64vec3 cell = key.cell >> std::uint64_t{key.level - level};
        return pages[{level, cell.x, cell.y, cell.z}];
    };
    for (const NodeRecord& node : nodes)
        get_page(node.key, node.key.level / levels_per_page * levels_per_page).push_back(node);
    for (const auto& [page_key, records] : pages) {
        const auto [level, x, y, z] = page_key;
        if (level == 0) break;
        const NodeKey key{level, {x, y, z}};
        const bool is_single_node = records.size() == 1 && records.front().key == key;
        get_page(key, level - levels_per_page)
            .push_back(
                is_single_node
                    ? records.front()
                    : NodeRecord{.key = key, .has_page = true, .range = appender.append(cvox::encode_page(records))});
    }
    return cvox::encode_page(pages[{}]);
}

}  // namespace

ConversionResult write_cvox(const PyramidFactory& make_pyramid, const FileHandle& file,
                            std::optional<std::uint64_t> fingerprint) {
    FileAppender appender(file);
    Pyramid pyramid = make_pyramid([&](const Brick& brick, VolumeKind kind, int level) {
        return appender.append(cvox::encode_brick(brick, has_float_values(kind, level)));
    });
    const Bytes root_page = write_pages(pyramid.nodes, appender);
    const ByteRange description_range =
        appender.append(cvox::encode_description({pyramid.cloud, pyramid.volume, fingerprint}));
    const cvox::Header header{.description_offset = description_range.offset,
                              .description_size = static_cast<std::uint32_t>(description_range.size),
                              .root_page_size = static_cast<std::uint32_t>(appender.append(root_page).size)};
    file.write(0, std::as_bytes(std::span(&header, 1)));
    return {pyramid.volume.totals.count, pyramid.nodes.size(), file.size(), std::move(pyramid.cloud.diagnostics)};
}

void check_cvox_output_path(const fs::path& path, const ConvertOptions& options) {
    if (!exists(path)) return;
    if (!is_regular_file(path) ||
        !(is_empty(path) || is_cvox(FileHandle::open_read_only(path).read(ByteRange{0, 8})))) {
        throw_diagnostic({DiagnosticCode::invalid_argument,
                          "the output path exists and is not a .cvox file; choose a new name", path.string()});
    }
    if (!options.overwrite) {
        throw_diagnostic({DiagnosticCode::invalid_argument, "the output file exists; pass --overwrite to replace it",
                          path.string()});
    }
}

ConversionResult convert_to_cvox(const PyramidFactory& make_pyramid, const fs::path& path,
                                 const ConvertOptions& options, const TaskContext& task) {
    const auto write_staged_file = [&](const fs::path& staging_path) {
        return write_cvox(make_pyramid, FileHandle::create(staging_path));
    };
    return write_output(path, {[&] { check_cvox_output_path(path, options); }, write_staged_file}, options, task);
}

}  // namespace cairn
