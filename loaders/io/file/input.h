#pragma once

#include "octree/core/task_context.h"
#include "octree/platform/file_handle.h"

#include <atomic>

namespace cairn {

/// Blocking random access to the bytes of a file. Thread-safe. If the file changes, reads fail rather than mix
/// versions.
class Input {
public:
    virtual ~Input() = default;

    std::uint64_t size() const { return size_; }

    /// Returns two lines: the first identifies the file and the second its version. Empty if the version is unknown.
    const std::string& get_identity() const { return identity_; }

    /// Fills `out` from `offset`. Throws if the range extends past the end of the file.
    void read(std::uint64_t offset, std::span<std::byte> out) const;

    /// Clamps `range` to the size of the file.
    Bytes read(const ByteRange& range) const;

    /// Returns true if a disk or server read has failed, so data that appeared corrupt may be valid.
    bool has_failed() const { return has_failed_; }
    void mark_failed() const { has_failed_ = true; }

protected:
    Input(std::uint64_t size, std::string identity) : size_(size), identity_(std::move(identity)) {}

    virtual void read_unchecked(std::uint64_t offset, std::span<std::byte> out) const = 0;

private:
    std::uint64_t size_;
    std::string identity_;
    mutable std::atomic<bool> has_failed_ = false;
};

using InputPtr = std::shared_ptr<const Input>;

class BytesInput final : public Input {
public:
    explicit BytesInput(Bytes content) : Input(content.size(), ""), content_(std::move(content)) {}

private:
    void read_unchecked(std::uint64_t offset, std::span<std::byte> out) const override {
        std::memcpy(out.data(), content_.data() + offset, out.size());
    }

    Bytes content_;
};

/// Buffered sequential reader over an `Input`.
class InputCursor {
public:
    InputCursor(const Input& input, std::uint64_t offset) : input_(&input), offset_(offset) {}

    std::uint64_t get_offset() const { return offset_; }
    std::uint64_t get_remaining_bytes() const { return input_->size() - std::min(offset_, input_->size()); }
    bool is_at_end() const { return get_remaining_bytes() == 0; }

    /// The returned view is valid until the next read.
    std::span<const std::byte> read_bytes(std::size_t size);

    /// Returns the next non-blank line without its line ending, or an empty view at the end of the input.
    std::string_view read_line();

    void skip(std::uint64_t size) { offset_ += size; }

    /// Skips `line_count` non-blank lines. Returns the number skipped, which is smaller if the input ends first.
    std::uint64_t skip_lines(std::uint64_t line_count, const TaskContext& task);

private:
    /// Returns at least `size` bytes from `offset_`, unless the input ends first.
    std::string_view peek(std::size_t size);

    const Input* input_;
    std::uint64_t offset_;
    std::uint64_t buffer_offset_ = 0;
    Bytes buffer_;
};

inline constexpr std::size_t max_line_bytes = std::size_t{32} << 10U;

}  // namespace cairn
