#include "loaders/dataset/open/format_probe.h"

#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/codec/compression.h"

#include <fmt/format.h>

#include <algorithm>

namespace cairn {
namespace {

constexpr ByteRange header_range{0, 16U << 10U};

/// The header of a raw file stays in memory until the file is opened, and a directory can contain many files.
constexpr std::size_t retained_header_size = 512;

}  // namespace

// Metadata is fetched in full because servers often store it compressed, which prevents range requests.
FormatProbe::FormatProbe(FilePtr file, FileSystem& file_system, std::stop_token stop_token)
    : file_(std::move(file)),
      file_system_(&file_system),
      stop_token_(std::move(stop_token)),
      reads_entire_file_(has_metadata_extension(file_->get_path())),
      read_header_(start_read(*file_, reads_entire_file_ ? std::nullopt : std::optional(header_range), stop_token_)) {}

bool FormatProbe::add_source(Dataset& dataset, bool is_tile) const {
    Bytes header_bytes = read_header_();
    if (header_bytes.empty() && !is_tile) throw_error(DiagnosticCode::corrupt_data, "the file is empty");
    if (!is_tile && !reads_entire_file_ && header_bytes.size() == header_range.size && is_json(header_bytes))
        header_bytes = start_read(*file_, std::nullopt, stop_token_)();
    for (const Format& format : get_file_formats()) {
        const bool is_raw_points = std::holds_alternative<RawPointsOpener>(format.open);
        if ((is_tile && !is_raw_points) || !format.matches_header(header_bytes)) continue;
        const OpenContext context{*file_system_, file_, header_bytes, stop_token_};
        if (const auto* open_point_tree = std::get_if<PointTreeOpener>(&format.open)) {
            PointSourcePtr tree = (*open_point_tree)(context);
            if (!tree) continue;
            dataset.add_tree(std::move(tree));
        } else if (const auto* open_voxel_tree = std::get_if<VoxelTreeOpener>(&format.open)) {
            dataset.add_tree((*open_voxel_tree)(context));
        } else {
            (is_raw_points ? dataset.files : dataset.voxel_files)
                .push_back({file_->get_name(), &format, file_, file_->open(stop_token_),
                            Bytes::adopt(std::string(header_bytes.as_text().substr(0, retained_header_size)))});
        }
        return true;
    }
    return false;
}

bool has_metadata_extension(std::string_view path) {
    return std::ranges::any_of(get_formats(), [&](const Format& format) {
        const std::size_t dot_index = format.metadata_file_name.rfind('.');
        return dot_index != std::string_view::npos && path.ends_with(format.metadata_file_name.substr(dot_index));
    });
}

Diagnostic make_unknown_format_diagnostic(const std::filesystem::path& path) {
    if (path.extension() == gzip_extension)
        return {DiagnosticCode::unsupported, "the file is compressed with gzip; decompress the file first"};
    std::vector<std::string_view> titles;
    for (const Format& format : get_file_formats()) {
        if (format.is_voxel_format() && format.matches_extension(path)) {
            return {DiagnosticCode::corrupt_data,
                    fmt::format("invalid {} header: the file is empty, truncated or in another format", format.title)};
        }
        titles.push_back(format.title);
    }
    return {DiagnosticCode::unsupported, fmt::format("unknown file format (supported: {})", fmt::join(titles, ", "))};
}

}  // namespace cairn
