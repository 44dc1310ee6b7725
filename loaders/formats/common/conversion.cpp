#include "loaders/formats/common/conversion.h"

#include "loaders/io/output/staged_output.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> list_output_files(const fs::path& output_path) {
    if (!is_directory(output_path)) return {output_path};
    return {fs::directory_iterator(output_path), {}};
}

}  // namespace

ConversionResult write_output(const fs::path& target_path, const OutputCallbacks& callbacks,
                              const ConvertOptions& options, const TaskContext& task) {
    callbacks.check_target();
    create_directories(absolute(target_path / "..").lexically_normal());
    StagedOutput staged_output(target_path);
    try {
        ConversionResult result = callbacks.write(staged_output.get_path());
        const bool replaces_existing = exists(target_path) && !is_empty(target_path);
        if (!result.diagnostics.empty()) {
            if (result.element_count == 0) return result;
            if (options.has_failed_reads()) throw_diagnostic(result.diagnostics.back());
            if (replaces_existing) {
                throw_diagnostic(result.diagnostics.front()
                                     .with_source(target_path.string())
                                     .with_context("the existing output is kept because part of the input is missing"));
            }
        }
        result.size_bytes = 0;
        for (const fs::path& file : list_output_files(staged_output.get_path())) {
            result.size_bytes += file_size(file);
            // Flush to disk before replacing an existing output.
            if (replaces_existing) FileHandle::open_read_only(file).flush_to_disk();
        }
        task.throw_if_cancelled();
        callbacks.check_target();
        staged_output.commit();
        return result;
    } catch (const Error& error) {
        throw_diagnostic(error.get_diagnostic().with_source(target_path.string()).with_context("not written"));
    }
}

}  // namespace cairn
