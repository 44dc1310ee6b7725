#include "app/cli/output/report.h"

#include "octree/core/string_utils.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr std::size_t max_listed_errors = 10;

struct JsonVisitor {
    OrderedJson operator()(std::monostate /*value*/) const { return nullptr; }
    OrderedJson operator()(const glm::dvec3& point) const { return {point.x, point.y, point.z}; }
    OrderedJson operator()(const glm::i64vec3& size) const { return {size.x, size.y, size.z}; }
    OrderedJson operator()(const Interval& range) const { return {range.low, range.high}; }
    OrderedJson operator()(const auto& value) const { return value; }
};

struct TextVisitor {
    std::string operator()(std::monostate /*value*/) const { return "none"; }
    std::string operator()(const glm::dvec3& point) const {
        return fmt::format("{:.12g}, {:.12g}, {:.12g}", point.x, point.y, point.z);
    }
    std::string operator()(const glm::i64vec3& size) const { return fmt::format("{}, {}, {}", size.x, size.y, size.z); }
    std::string operator()(const Interval& range) const { return fmt::format("{}..{}", range.low, range.high); }
    std::string operator()(const std::vector<std::string>& list) const { return fmt::to_string(fmt::join(list, ", ")); }
    std::string operator()(const auto& value) const { return fmt::to_string(value); }
};

void print_json(const OrderedJson& json) {
    fmt::print("{}\n", json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace));
}

void print_measurements_as_json(std::span<const EvaluatedMeasurement> results, const DistanceMetric& metric) {
    OrderedJson json_array = OrderedJson::array();
    for (const EvaluatedMeasurement& result : results) {
        OrderedJson entry{{"name", result.name}, {"kind", get_kind_info(result.kind).name}};
        for (const Quantity& quantity : result.quantities) entry[std::string(quantity.key)] = quantity.value;
        if (!result.warning.empty()) entry["remark"] = result.warning;
        json_array.push_back(std::move(entry));
    }
    print_json(OrderedJson{{"unit", metric.get_unit()}, {"measurements", json_array}});
}

void print_measurements_as_text(std::span<const EvaluatedMeasurement> results, const DistanceMetric& metric) {
    for (const EvaluatedMeasurement& result : results) {
        fmt::print("{} ({}){}{}\n", result.name, get_kind_info(result.kind).name, result.warning.empty() ? "" : ": ",
                   result.warning);
        for (const Quantity& quantity : result.quantities)
            fmt::print("  {:<17}{}\n", quantity.key, format_quantity(quantity, metric));
    }
}

}  // namespace

void Report::add_duration_ms(std::string key, double duration_ms) {
    add(std::move(key), std::round(duration_ms * 1000) / 1000);
}

void Report::print(bool as_json) const {
    if (!as_json) {
        for (const auto& [key, value] : entries_) fmt::print("{:<19}{}\n", key, std::visit(TextVisitor{}, value));
        return;
    }
    OrderedJson object = OrderedJson::object();
    for (const auto& [key, value] : entries_) object[key] = std::visit(JsonVisitor{}, value);
    print_json(object);
}

bool has_errors(std::span<const Diagnostic> diagnostics) {
    return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) > 0;
}

void print_diagnostic(const Diagnostic& diagnostic) {
    fmt::print(stderr, "cairn: {}\n", replace_control_characters(diagnostic.to_string()));
}

void print_warning(std::string message, std::string source) {
    print_diagnostic({DiagnosticCode::none, std::move(message), std::move(source), Severity::warning});
}

ExitStatus report_diagnostics(std::span<const Diagnostic> diagnostics, bool has_read_data) {
    std::size_t error_count = 0;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.severity != Severity::error || ++error_count <= max_listed_errors) print_diagnostic(diagnostic);
    }
    if (error_count == 0) return ExitStatus::success;
    if (error_count > max_listed_errors)
        fmt::print(stderr, "cairn: and {} more parts could not be read\n", error_count - max_listed_errors);
    return has_read_data ? ExitStatus::partial_failure : ExitStatus::failure;
}

ExitStatus report_conversion(const Options& options, const ConversionResult& result,
                             std::initializer_list<std::pair<std::string, std::uint64_t>> counts, double elapsed_ms) {
    const ExitStatus status = report_diagnostics(result.diagnostics, result.element_count > 0);
    if (status == ExitStatus::failure) return status;
    Report report;
    report.add("output", options.output_path.string());
    for (const auto& [key, count] : counts) report.add(key, count);
    report.add("bytes", result.size_bytes);
    report.add_duration_ms("elapsed_ms", elapsed_ms);
    report.print(options.prints_json);
    return status;
}

void print_measurements(std::span<const EvaluatedMeasurement> results, const DistanceMetric& metric, bool as_json) {
    (as_json ? print_measurements_as_json : print_measurements_as_text)(results, metric);
}

}  // namespace cairn
