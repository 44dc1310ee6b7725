#include "loaders/io/codec/checksum.h"

#include <isa-l/crc.h>
#include <xxhash.h>

namespace cairn {

std::uint32_t compute_crc32c(std::span<const std::byte> bytes) {
    // NOLINTNEXTLINE(*-const-cast): ISA-L does not modify the data.
    auto* data = const_cast<unsigned char*>(reinterpret_cast<const unsigned char*>(bytes.data()));
    return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U);
}

std::uint64_t compute_xxh3(std::string_view text) {
    return XXH3_64bits(text.data(), text.size());
}

}  // namespace cairn
