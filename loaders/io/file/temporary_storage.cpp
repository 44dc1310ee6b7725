#include "loaders/io/file/temporary_storage.h"

namespace cairn {
namespace {

constexpr std::uint64_t max_in_memory_bytes = std::uint64_t{96} << 20U;
constexpr std::size_t buffer_bytes = std::size_t{256} << 10U;

class TemporaryInput final : public Input {
public:
    TemporaryInput(TemporaryStorage::Region region, std::uint64_t size) : Input(size, {}), region_(std::move(region)) {}

private:
    void read_unchecked(std::uint64_t offset, std::span<std::byte> out) const override {
        region_.file->read_exactly(region_.offset + offset, out);
    }

    TemporaryStorage::Region region_;
};

}  // namespace

TemporaryStorage::Region TemporaryStorage::reserve(std::uint64_t size_bytes) {
    const std::scoped_lock lock(mutex_);
    const bool fits_in_memory = next_memory_region_.offset + size_bytes <= max_in_memory_bytes;
    Region& next_region = fits_in_memory ? next_memory_region_ : next_disk_region_;
    if (!next_region.file)
        next_region.file = std::make_shared<FileHandle>(FileHandle::create_temporary(fits_in_memory ? "" : directory_));
    return {next_region.file, std::exchange(next_region.offset, next_region.offset + size_bytes)};
}

void TemporaryInputBuilder::append(std::span<const std::byte> bytes) {
    if (size_ + buffer_.size() + bytes.size() > max_bytes_)
        throw_error(DiagnosticCode::corrupt_data, "decoded size exceeds the expected {} bytes", max_bytes_);
    buffer_ += Bytes::borrow(bytes).as_text();
    if (buffer_.size() >= buffer_bytes) flush();
}

void TemporaryInputBuilder::flush() {
    region_.file->write(region_.offset + size_, std::as_bytes(std::span(buffer_)));
    size_ += buffer_.size();
    buffer_.clear();
}

InputPtr TemporaryInputBuilder::finish() {
    flush();
    return std::make_shared<TemporaryInput>(region_, size_);
}

}  // namespace cairn
