#include "app/engine/settings/quantity.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace cairn {
namespace {

constexpr std::string_view prefixes = "kmgt";

double get_prefix_base(Unit unit) {
    return unit == Unit::size_bytes ? 1024 : 1000;
}

}  // namespace

std::optional<double> parse_quantity(std::string_view text, Unit unit) {
    double value = 0;
    const auto [number_end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || !std::isfinite(value)) return std::nullopt;
    const std::string_view suffix(number_end, text.end());
    if (suffix.empty()) return value;

    const std::size_t power =
        prefixes.find(static_cast<char>(std::tolower(static_cast<unsigned char>(suffix.front()))));
    const std::string_view unit_suffix = suffix.substr(1);
    const bool is_valid_suffix = unit == Unit::size_bytes
                                     ? unit_suffix.empty() || unit_suffix == "B" || unit_suffix == "iB"
                                     : unit == Unit::count && unit_suffix.empty();
    if (power == std::string_view::npos || !is_valid_suffix) return std::nullopt;
    return std::round(value * std::pow(get_prefix_base(unit), power + 1));
}

std::string format_quantity(double value, Unit unit) {
    if (unit == Unit::pixels) return fmt::format("{:.0f} px", value);
    if (unit == Unit::degrees) return fmt::format("{:.0f}°", value);
    if (unit == Unit::factor) return fmt::format("{:.2f}×", value);

    constexpr std::array byte_suffixes{" B", " kB", " MB", " GB", " TB"};
    constexpr std::array count_suffixes{"", " k", " M", " bn", " tn"};
    const auto& suffixes = unit == Unit::size_bytes ? byte_suffixes : count_suffixes;
    std::size_t power = 0;
    for (; value >= 999.5 && power + 1 < suffixes.size(); ++power) value /= get_prefix_base(unit);
    return power == 0 ? fmt::format("{:.0f}{}", value, suffixes[0]) : fmt::format("{:.3g}{}", value, suffixes[power]);
}

std::string format_to_step(double value, double step) {
    const int decimal_count = step > 0 ? std::clamp(-static_cast<int>(std::floor(std::log10(step) + 1e-9)), 0, 12) : 0;
    return fmt::format("{:.{}f}", std::abs(value) < step * 1e-6 ? 0.0 : value, decimal_count);
}

double round_to_significant_digits(double value, int digit_count) {
    return parse_quantity(fmt::format("{:.{}g}", value, digit_count), Unit::factor).value_or(value);
}

double round_down_to_step(double limit) {
    const double power = std::pow(10, std::floor(std::log10(limit)));
    if (limit >= 5 * power) return 5 * power;
    return limit >= 2 * power ? 2 * power : power;
}

std::string format_title(std::string_view identifier) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> special_titles{
        {{"rgb", "RGB"},
         {"cpu", "CPU"},
         {"gps_time", "GPS time"},
         {"point_source_id", "Point source ID"},
         {"z", "Elevation"}}};
    for (const auto& [name, title] : special_titles) {
        if (identifier == name) return std::string(title);
    }
    std::string text(identifier);
    std::ranges::replace(text, '_', ' ');
    if (!text.empty()) text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text;
}

std::string format_bytes(std::uint64_t size_bytes) {
    return format_quantity(static_cast<double>(size_bytes), Unit::size_bytes);
}

std::string format_count(std::uint64_t count) {
    return format_quantity(static_cast<double>(count), Unit::count);
}

}  // namespace cairn
