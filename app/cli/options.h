#pragma once

#include "app/engine/project/project.h"
#include "app/images/plan_view.h"
#include "loaders/formats/common/conversion.h"
#include "loaders/io/http/http_options.h"

#include <filesystem>

namespace cairn {

struct BenchChange;

enum class ExitStatus : std::uint8_t { success = 0, failure = 1, usage_error = 2, partial_failure = 3 };

/// Throws `diagnostic` with `DiagnosticCode::usage`, for a failure that the command line caused.
[[noreturn]] inline void throw_usage_error(Diagnostic diagnostic) {
    diagnostic.code = DiagnosticCode::usage;
    throw_diagnostic(diagnostic);
}

enum class CameraPath : std::uint8_t { none, turntable, fly_through };

/// All command-line options, applied over the project if one of the sources is a project file. Each command uses a
/// subset.
struct Options : Project {
    std::filesystem::path project_file;
    std::vector<std::string> sources;  ///< Sources that are not layers of the project.
    /// From the command line only. Only these are validated against the data.
    Settings cli_settings;
    bool modifies_project = false;
    std::string view_name;
    bool has_size = false;
    bool has_up_axis = false;  ///< If true, `load_options.up_axis` also applies to the layers of the project.
    std::optional<PlanView> plan_view;
    CameraPath camera_path = CameraPath::none;
    HttpOptions http_options;
    LoadOptions load_options;
    ConvertOptions convert_options;
    std::filesystem::path output_path;
    int frame_count = 60;
    const BenchChange* bench_change = nullptr;
    bool should_scan = false;
    bool should_clear = false;
    bool prints_json = false;

    /// Returns the URIs of each visible layer, followed by `sources` as one more layer.
    std::vector<std::vector<std::string>> get_input_layers() const {
        std::vector<std::vector<std::string>> input_layers = get_visible_layer_uris();
        if (!sources.empty()) input_layers.push_back(sources);
        return input_layers;
    }
};

}  // namespace cairn
