#pragma once

#include <cstring>
#include <filesystem>
#include <string>

namespace cairn::test {

using Path = std::filesystem::path;

/// A unique temporary directory that the destructor removes recursively.
class TemporaryDirectory {
public:
    TemporaryDirectory();
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const Path& get_path() const { return path_; }
    Path operator/(const Path& name) const { return path_ / name; }

private:
    Path path_;
};

std::string read_file(const Path& path);

/// Creates missing parent directories, writes `content` and returns `path`.
Path write_file(const Path& path, std::string_view content);

/// Extends the file to `size_bytes` without allocating disk blocks. The last byte is nonzero.
void extend_sparse_file(const Path& path, std::uint64_t size_bytes);

/// Appends the object representation of each of `values` to `buffer`.
template <typename... T>
void append_bytes(std::string& buffer, const T&... values) {
    (buffer.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

template <typename T>
void overwrite_bytes(std::string& buffer, std::size_t byte_offset, const T& value) {
    std::memcpy(&buffer.at(byte_offset), &value, sizeof value);
}

}  // namespace cairn::test
