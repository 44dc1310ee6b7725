#pragma once

#include "app/cli/options.h"
#include "octree/core/diagnostic.h"
#include "octree/core/interval.h"

#include <variant>

namespace cairn {

/// A command's result: ordered key-value pairs, printed as JSON or as human-readable lines.
class Report {
public:
    using Value = std::variant<std::monostate, std::string, std::uint64_t, double, bool, glm::dvec3, glm::i64vec3,
                               Interval, std::vector<std::string>>;

    void add(std::string key, Value value) { entries_.emplace_back(std::move(key), std::move(value)); }
    void add_duration_ms(std::string key, double duration_ms);
    void print(bool as_json) const;

private:
    std::vector<std::pair<std::string, Value>> entries_;
};

/// Returns true if one of `diagnostics` has `Severity::error`.
bool has_errors(std::span<const Diagnostic> diagnostics);

/// Prints `diagnostic` to stderr.
void print_diagnostic(const Diagnostic& diagnostic);

/// Prints a diagnostic with `Severity::warning` to stderr.
void print_warning(std::string message, std::string source = {});

/// Prints `diagnostics` to stderr and returns the exit status, which only those with `Severity::error` affect.
ExitStatus report_diagnostics(std::span<const Diagnostic> diagnostics, bool has_read_data);

/// Prints a summary of `result` and returns the exit status. `counts` are listed between the output path and its size.
ExitStatus report_conversion(const Options& options, const ConversionResult& result,
                             std::initializer_list<std::pair<std::string, std::uint64_t>> counts, double elapsed_ms);

void print_measurements(std::span<const EvaluatedMeasurement> results, const DistanceMetric& metric, bool as_json);

}  // namespace cairn
