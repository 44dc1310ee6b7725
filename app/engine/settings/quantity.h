#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cairn {

enum class Unit : std::uint8_t { count, size_bytes, pixels, degrees, factor };

/// Parses a finite number. Counts and bytes accept a case-insensitive k, M, G or T suffix: powers of 1000 for counts
/// and of 1024 for bytes.
std::optional<double> parse_quantity(std::string_view text, Unit unit);

/// Formats a rounded, human-readable value: "2.5 M", "340 MB", "60°".
std::string format_quantity(double value, Unit unit);

/// Uses enough decimals to distinguish `value` from `value + step`.
std::string format_to_step(double value, double step);

double round_to_significant_digits(double value, int digit_count);

/// Returns the largest value of 1, 2 or 5 times a power of ten that does not exceed `limit`.
double round_down_to_step(double limit);

/// "return_number" becomes "Return number".
std::string format_title(std::string_view identifier);

std::string format_count(std::uint64_t count);
std::string format_bytes(std::uint64_t size_bytes);

}  // namespace cairn
