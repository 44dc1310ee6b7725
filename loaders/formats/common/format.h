#pragma once

#include "loaders/io/file/file.h"
#include "loaders/io/file/temporary_storage.h"
#include "octree/cloud/point_source.h"
#include "octree/reader/point_reader.h"
#include "octree/volume/source/voxel_source.h"

#include <variant>

namespace cairn {

class FileSystem;

/// Arguments for opening a tree format. Opening runs on a dedicated thread, so it may block.
struct OpenContext {
    FileSystem& file_system;
    FilePtr file;
    Bytes header_bytes;  ///< The start of the file, or the entire file if it is JSON.
    std::stop_token stop_token;

    /// Returns the name of the directory that contains `file`, which is the name of a directory-based dataset.
    std::string get_directory_name() const;
};

struct ReadOptions {
    /// Column names for text files, in order, such as "x,y,z,-,intensity". Empty to detect them from the file.
    std::string columns;
    /// Selects a grid in a file that has several. Empty selects the first scalar grid.
    std::string grid_name;
    /// If not 0, points are voxelized at this size.
    double voxel_size = 0;
    std::filesystem::path temporary_directory;

    bool operator==(const ReadOptions&) const = default;
};

/// Arguments for opening a raw point file, whose points have no spatial order.
struct RawOpenContext {
    InputPtr input;
    Bytes header_bytes;
    const ReadOptions& options;
    TemporaryStorage& temporary_storage;
    TaskContext task;
};

struct Format;

/// A file without levels of detail, whose format is detected but whose content is not yet read.
struct RawFile {
    std::string name;
    const Format* format = nullptr;
    FilePtr file;
    InputPtr input;
    Bytes header_bytes;
};

/// Arguments for opening raw voxel files. `files` has one element unless the format sets `list_tiles`.
struct VoxelOpenContext {
    std::span<const RawFile> files;
    const ReadOptions& options;
    TaskContext task;
};

/// Returns nullptr if the octree is unusable but a later format may still read the points.
using PointTreeOpener = PointSourcePtr (*)(const OpenContext& context);
using RawPointsOpener = PointReaderPtr (*)(const RawOpenContext& context);
using VoxelTreeOpener = VoxelSourcePtr (*)(const OpenContext& context);

struct RawVoxelsOpener {
    VoxelReader (*read)(const VoxelOpenContext& context);

    /// Set if a volume consists of several files. Lists those files in a local `directory`.
    std::vector<std::filesystem::path> (*list_tiles)(const std::filesystem::path& directory) = nullptr;
    std::string_view directory_title{};  ///< Names the directories that `list_tiles` recognizes, for messages.
};

/// A source that is generated instead of read from a file.
struct Demo {
    std::string_view uri;
    std::string_view title;
    std::variant<PointSourcePtr (*)(), VoxelSourcePtr (*)()> open;
};

/// Selects a format by the scheme of a URI instead of by the content of a file.
struct SchemeOpener {
    std::string_view uri_prefix;  ///< The scheme and its colon.
    std::span<const Demo> demos;
};

struct Format {
    std::string_view title;
    std::string_view metadata_file_name;  ///< The file to probe in a directory; empty for single-file formats.
    /// Used by file dialogs, and to distinguish a corrupt tile from an unrelated file.
    std::string_view file_patterns;

    /// For desktop integration: one MIME type for each leading pattern of `file_patterns`. Generic patterns have none.
    std::string_view mime_types;

    /// Detects the format by content. If it returns true, a failure to open means that the file is corrupt. Null unless
    /// `is_file_format`.
    bool (*matches_header)(const Bytes& header_bytes);

    /// A file format either stores a tree or is raw and must be indexed.
    std::variant<PointTreeOpener, RawPointsOpener, VoxelTreeOpener, RawVoxelsOpener, SchemeOpener> open;

    /// Identifies a directory of this format if `metadata_file_name` is too generic to do so.
    std::string_view marker_file_name{};

    /// Those of `file_patterns` that also match documentation and sidecar files.
    std::string_view generic_patterns{};

    bool is_file_format() const { return !std::holds_alternative<SchemeOpener>(open); }
    bool is_voxel_format() const {
        return std::holds_alternative<VoxelTreeOpener>(open) || std::holds_alternative<RawVoxelsOpener>(open);
    }
    bool matches_extension(const std::filesystem::path& path) const;
    bool matches_generic_extension(const std::filesystem::path& path) const;
};

/// Returns true if `header_bytes` starts a JSON object.
bool is_json(const Bytes& header_bytes);

/// Returns true if `header_bytes` starts a JSON object and contains `key`.
bool is_json_with_key(const Bytes& header_bytes, std::string_view key);

}  // namespace cairn
