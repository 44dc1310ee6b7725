#pragma once

#include "loaders/dataset/open/dataset.h"

namespace cairn {

/// Detects the format of a file. The constructor starts an asynchronous read of the header.
class FormatProbe {
public:
    FormatProbe(FilePtr file, FileSystem& file_system, std::stop_token stop_token);

    /// Adds the file to `dataset`. Returns false if its format is unknown. If `is_tile` is set, an octree file is read
    /// as raw points so that it can be merged with the other tiles.
    bool add_source(Dataset& dataset, bool is_tile = false) const;

    bool matches_format(const Format& format) const { return format.matches_header(read_header_()); }

private:
    FilePtr file_;
    FileSystem* file_system_;
    std::stop_token stop_token_;
    bool reads_entire_file_;
    DeferredRead read_header_;
};

/// Returns true if `path` has the extension of a format's `metadata_file_name`.
bool has_metadata_extension(std::string_view path);

/// Returns a diagnostic that lists the supported formats, or names the format that the extension of `path` implies.
Diagnostic make_unknown_format_diagnostic(const std::filesystem::path& path = {});

}  // namespace cairn
