#include "app/engine/project/project_json.h"
#include "app/engine/settings/filter_parser.h"
#include "loaders/crs/coordinate_system.h"
#include "loaders/dataset/cache/index_file.h"
#include "loaders/dataset/open/format_probe.h"
#include "loaders/dataset/open/open_dataset.h"
#include "loaders/formats/points/csv/column_names.h"
#include "loaders/formats/voxels/cvox/cvox_codec.h"
#include "loaders/io/codec/checksum.h"
#include "loaders/io/codec/compression.h"
#include "loaders/io/codec/json.h"
#include "loaders/io/file_system.h"
#include "loaders/io/http/content_range.h"
#include "memory_file.h"
#include "octree/cloud/cloud_statistics.h"
#include "octree/select/selection.h"
#include "octree/stream/traversal.h"
#include "octree/tree/framing_points.h"

#include <tbb/global_control.h>
#include <zlib.h>

#include <fstream>

namespace cairn::test {
namespace {

namespace fs = std::filesystem;

/// A directory written by cairn_seeds: a valid dataset in which each fuzz input replaces `fuzzed_file`.
struct FuzzTarget {
    std::string kind;
    std::string entry_file;
    std::string fuzzed_file;
    MemoryDirectory files;

    explicit FuzzTarget(const fs::path& directory) {
        if (!(std::ifstream(directory / "target") >> kind >> entry_file >> fuzzed_file)) {
            throw std::invalid_argument("CAIRN_FUZZ_TARGET is not a target directory written by cairn_seeds: " +
                                        directory.string());
        }
        for (const fs::directory_entry& directory_entry : fs::recursive_directory_iterator(directory / "data")) {
            if (directory_entry.is_regular_file()) {
                files[directory_entry.path().lexically_relative(directory / "data")] =
                    FileHandle::open_read_only(directory_entry).read(std::nullopt);
            }
        }
    }
};

/// Runs the operations that the window and `info --scan` perform on `source`.
void exercise_source(const TreeSourcePtr& source) {
    const auto decode_node = [&](const NodeRecord& node, const Bytes& bytes) {
        source->decode_node(node, bytes, {node.key.level % 2 == 0 ? "rgb" : "intensity"});
    };
    traverse_tree(*source, {[](const NodeRecord&) { return true; }, decode_node});
    const Tree tree(source, glm::dvec3(1));
    compute_framing_points(tree);
    if (const auto* point_source = dynamic_cast<const PointSource*>(source.get())) compute_statistics(*point_source);
    if (const auto* voxel_source = dynamic_cast<const VoxelSource*>(source.get())) scan_voxels(*voxel_source);
}

void open_dataset(const FuzzTarget& target, const Bytes& input) {
    auto files = std::make_shared<MemoryDirectory>(target.files);
    (*files)[target.fuzzed_file] = input;

    // Skip inputs that would cause a network request.
    const Bytes& entry_bytes = files->at(target.entry_file);
    if (is_json(entry_bytes) &&
        Url::is_url(read_json(entry_bytes, [](const Json& json) { return get_string_or_empty(json, "octreeDir"); })))
        return;

    FileSystem file_system;
    Dataset dataset;
    if (!FormatProbe(make_memory_file(files, target.entry_file), file_system, {}).add_source(dataset)) return;
    const LoadOptions load_options{{}, {}, std::numeric_limits<std::uint64_t>::max()};
    exercise_source(open_tree(dataset, load_options, {}));
    if (!dataset.trees.empty()) compute_statistics(*open_point_reader(dataset, {}, {}));
}

// Checksums and compression would reject nearly every input, so these targets treat the input as the payload and wrap
// it.

void open_e57(const FuzzTarget& target, const Bytes& input) {
    constexpr std::size_t page_size = 1024;
    std::vector<std::byte> file(input.as_span().begin(), input.as_span().end());
    for (std::size_t offset = 0; offset + page_size <= file.size(); offset += page_size) {
        store_unaligned(&file[offset + page_size - 4],
                        __builtin_bswap32(compute_crc32c({&file[offset], page_size - 4})));
    }
    open_dataset(target, Bytes::adopt(std::move(file)));
}

void open_gzipped(const FuzzTarget& target, const Bytes& input) {
    std::string file(compressBound(input.size()), '\0');
    uLongf size = file.size();
    compress2(reinterpret_cast<Bytef*>(file.data()), &size, reinterpret_cast<const Bytef*>(input.data()), input.size(),
              0);
    file = std::string("\x1f\x8b\x08\0\0\0\0\0\0\0", 10) + file.substr(2, size - 6) + std::string(8, '\0');
    store_unaligned(reinterpret_cast<std::byte*>(&file[file.size() - 8]),
                    glm::uvec2(crc32_z(0, reinterpret_cast<const Bytef*>(input.data()), input.size()), input.size()));
    open_dataset(target, Bytes::adopt(std::move(file)));
}

void open_cvox_with_tail(const FuzzTarget& target, const Bytes& description, const Bytes& page) {
    const Bytes& valid_file = target.files.at(target.entry_file);
    auto header = valid_file.at<cvox::Header>(0);
    const Bytes new_description =
        description.empty() ? valid_file.slice(header.description_offset, header.description_size) : description;
    const Bytes new_page =
        page.empty() ? valid_file.slice_tail(header.description_offset + header.description_size) : page;
    header.description_size = static_cast<std::uint32_t>(new_description.size());
    header.root_page_size = static_cast<std::uint32_t>(new_page.size());
    std::string file(valid_file.as_text().substr(0, header.description_offset));
    store_unaligned(reinterpret_cast<std::byte*>(file.data()), header);
    open_dataset(target, Bytes::adopt(file.append(new_description.as_text()).append(new_page.as_text())));
}

void decode_cvox_brick(const FuzzTarget& target, const Bytes& input) {
    FileSystem file_system;
    Dataset dataset;
    FormatProbe(make_memory_file(std::make_shared<MemoryDirectory>(target.files), target.entry_file), file_system, {})
        .add_source(dataset);
    const VoxelSource& source = *dataset.voxel_trees.front();
    for (const int level : {0, source.get_volume().depth})
        source.decode_node({.key = {static_cast<std::uint32_t>(level)}}, compress_zstd(input.as_span()), {});
}

void read_cached_index(const FuzzTarget& /*target*/, const Bytes& input) {
    const FileHandle file = FileHandle::create_temporary({});
    file.write(0, input.as_span());
    read_index(file);
}

/// The first byte selects the option; the remaining bytes are its value.
void parse_option(const FuzzTarget& /*target*/, const Bytes& input) {
    const std::size_t selector = input.at<std::uint8_t>(0);
    const std::string text(input.as_text().substr(1));
    Settings settings;
    switch (selector) {
        case 'b': parse_box(text); break;
        case 'c': parse_classes(text); break;
        case 'n': parse_columns_option(text); break;
        case 'p': parse_xy_points(text, 2); break;
        case 'w': parse_attribute_range(text); break;
        default: parse_setting(get_setting_table()[selector % get_setting_table().size()], text, settings);
    }
}

void parse_http_text(const FuzzTarget& /*target*/, const Bytes& input) {
    const std::string text(input.as_text());
    if (text.starts_with("bytes")) parse_content_range(text);
    redact_credentials(text);
    const std::size_t line_end = std::min(text.find('\n'), text.size());
    const Url url(text.substr(0, line_end));
    const Url sibling = url.as_directory().resolve_sibling(text.substr(std::min(line_end + 1, text.size())));
    if (sibling.get_origin() != url.get_origin())
        throw std::logic_error("sibling URL has a different origin: " + sibling.get_origin());
}

void run_target(const FuzzTarget& target, const Bytes& input) {
    using Handler = std::function<void(const FuzzTarget&, const Bytes&)>;
    static const std::map<std::string, Handler> handlers{
        {"file", open_dataset},
        {"e57", open_e57},
        {"gzip", open_gzipped},
        {"cvox-description",
         [](const FuzzTarget& fuzz_target, const Bytes& payload) {
             open_cvox_with_tail(fuzz_target, compress_zstd(payload.as_span()), {});
         }},
        {"cvox-page",
         [](const FuzzTarget& fuzz_target, const Bytes& payload) {
             open_cvox_with_tail(fuzz_target, {}, compress_zstd(payload.as_span()));
         }},
        {"cvox-brick", decode_cvox_brick},
        {"index", read_cached_index},
        {"project", [](const FuzzTarget&, const Bytes& text) { project_from_json(text); }},
        {"option", parse_option},
        {"http", parse_http_text},
    };
    handlers.at(target.kind)(target, input);
}

}  // namespace

}  // namespace cairn::test

/// Any exception other than `Error` is a fuzzer finding.
/// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, 1);
    static const char* const directory = secure_getenv("CAIRN_FUZZ_TARGET");
    static const cairn::test::FuzzTarget target(directory != nullptr ? directory : "");
    try {
        run_target(target, cairn::Bytes::borrow(std::as_bytes(std::span(data, size))));
    } catch (const cairn::Error&) {
        return 0;
    }
    return 0;
}
