#include "loaders/io/file/trailing_zeros.h"

#include <algorithm>
#include <ranges>

namespace cairn {
namespace {

constexpr std::uint64_t page_bytes = 4096;

class PrefixInput final : public Input {
public:
    PrefixInput(InputPtr source, std::uint64_t size)
        : Input(size, source->get_identity()), source_(std::move(source)) {}

private:
    void read_unchecked(std::uint64_t offset, std::span<std::byte> out) const override { source_->read(offset, out); }

    InputPtr source_;
};

}  // namespace

InputPtr trim_trailing_zeros(InputPtr input) {
    const auto find_last_nonzero = [&](std::uint64_t offset) {
        return input->read({offset, page_bytes}).as_text().find_last_not_of('\0');
    };
    if (input->size() < page_bytes || find_last_nonzero(input->size() - page_bytes) != std::string_view::npos)
        return input;

    const auto pages = std::views::iota(std::uint64_t{0}, input->size() / page_bytes);
    const std::uint64_t first_zero_page = *std::ranges::partition_point(
        pages, [&](std::uint64_t page) { return find_last_nonzero(page * page_bytes) != std::string_view::npos; });
    const std::uint64_t last_page_offset = (std::max<std::uint64_t>(first_zero_page, 1) - 1) * page_bytes;
    const std::uint64_t size = last_page_offset + find_last_nonzero(last_page_offset) + 1;
    return std::make_shared<PrefixInput>(std::move(input), size);
}

}  // namespace cairn
