#include "loaders/formats/points/pcd/lzf.h"

#include <vector>

namespace cairn {
namespace {

constexpr std::size_t max_match_distance = 8192;
constexpr std::size_t flush_threshold_bytes = std::size_t{1} << 20U;
constexpr unsigned max_literal_length = 32;

}  // namespace

void decompress_lzf(InputCursor& cursor, std::uint64_t max_output_bytes, TemporaryInputBuilder& output,
                    const TaskContext& task) {
    const auto read_byte = [&] { return std::to_integer<unsigned>(cursor.read_bytes(1).front()); };
    std::vector<std::byte> window;
    std::uint64_t flushed_bytes = 0;
    while (flushed_bytes + window.size() < max_output_bytes && cursor.get_remaining_bytes() >= 2) {
        const unsigned control_byte = read_byte();
        if (control_byte < max_literal_length) {
            const std::span literal =
                cursor.read_bytes(std::min<std::uint64_t>(control_byte + 1, cursor.get_remaining_bytes()));
            window.insert(window.end(), literal.begin(), literal.end());
        } else {
            const bool is_long_match = control_byte >> 5U == 7;
            if (is_long_match && cursor.get_remaining_bytes() < 2) break;
            const std::size_t length = (control_byte >> 5U) + (is_long_match ? read_byte() : 0) + 2;
            const std::size_t distance = ((control_byte & 31U) << 8U) + read_byte() + 1;
            if (distance > window.size()) {
                throw_error(DiagnosticCode::corrupt_data,
                            "corrupt LZF data before offset {}: match distance is {} (maximum {})", cursor.get_offset(),
                            distance, window.size());
            }
            window.resize(window.size() + length);
            // The source and destination may overlap, which encodes repeated bytes.
            for (std::size_t index = window.size() - length; index < window.size(); ++index)
                window[index] = window[index - distance];
        }
        if (window.size() >= flush_threshold_bytes) {
            task.throw_if_cancelled();
            const auto history_begin = window.end() - max_match_distance;
            output.append({window.begin(), history_begin});
            flushed_bytes += window.size() - max_match_distance;
            window.erase(window.begin(), history_begin);
        }
    }
    output.append(window);
}

}  // namespace cairn
