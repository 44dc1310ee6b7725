#include "loaders/io/output/staged_output.h"

#include "octree/platform/path_operations.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_prefix = ".cairn-partial-";

/// Resolves symbolic links, so that they still point to the output after it is replaced.
fs::path resolve_target_path(const fs::path& target_path) {
    std::error_code ignored_error;
    const fs::path path = weakly_canonical(absolute(target_path), ignored_error);
    return path.has_filename() ? path : path.parent_path();
}

/// Never throws `NotFoundError`, which callers take for a missing input.
[[noreturn]] void throw_write_error(const fs::path& target_path, const Error& cause) {
    Diagnostic diagnostic = cause.get_diagnostic().with_context("cannot write the output");
    diagnostic.code = DiagnosticCode::unavailable;
    throw_diagnostic(diagnostic.with_source(target_path.string()));
}

LockedDirectory create_staging_directory(const fs::path& target_path) try {
    const fs::path directory = resolve_target_path(target_path).parent_path();
    StagedOutput::remove_abandoned(directory);
    return LockedDirectory::create(directory, staging_prefix);
} catch (const Error& error) {
    throw_write_error(target_path, error);
}

}  // namespace

StagedOutput::StagedOutput(const fs::path& target_path)
    : target_path_(resolve_target_path(target_path)), staging_directory_(create_staging_directory(target_path)) {}

StagedOutput::~StagedOutput() {
    staging_directory_.remove();
}

void StagedOutput::remove_abandoned(const fs::path& directory) {
    for (const LockedDirectory& staging_directory : LockedDirectory::list_abandoned(directory, staging_prefix))
        staging_directory.remove();
}

void StagedOutput::commit() {
    try {
        replace_path(get_path(), target_path_);
    } catch (const Error& error) {
        throw_write_error(target_path_, error);
    }
}

void write_file_atomically(const fs::path& path, std::string_view content) {
    StagedOutput output(path);

    if (is_directory(path))
        throw_diagnostic({DiagnosticCode::invalid_argument, "the output path is a directory", path.string()});
    try {
        const FileHandle file = FileHandle::create(output.get_path());
        file.write(0, std::as_bytes(std::span(content)));
        file.flush_to_disk();
    } catch (const Error& error) {
        throw_write_error(path, error);
    }
    std::error_code ignored_error;
    if (exists(path)) permissions(output.get_path(), status(path).permissions(), ignored_error);
    output.commit();
}

void require_disk_space(const fs::path& directory, std::uint64_t required_bytes) {
    if (const std::uint64_t available_bytes = space(directory).available; available_bytes < required_bytes) {
        throw_diagnostic({DiagnosticCode::unavailable,
                          fmt::format("insufficient disk space: about {} MB required, {} MB available",
                                      (required_bytes >> 20U) + 1, available_bytes >> 20U),
                          directory.string()});
    }
}

}  // namespace cairn
