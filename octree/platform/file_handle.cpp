#include "octree/platform/file_handle.h"

#include "octree/platform/errno_error.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace cairn {
namespace {

struct stat get_file_status(int file_descriptor) {
    struct stat status{};
    if (fstat(file_descriptor, &status) != 0) throw_errno_error();
    return status;
}

}  // namespace

FileHandle::FileHandle(int file_descriptor) : file_descriptor_(file_descriptor) {
    if (file_descriptor < 0) throw_errno_error();
}

FileHandle FileHandle::open_read_only(const std::filesystem::path& path) {
    // Without O_NONBLOCK, opening a named pipe would block.
    FileHandle file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!S_ISREG(get_file_status(file.file_descriptor_).st_mode))
        throw_error(DiagnosticCode::unsupported, "not a regular file");
    return file;
}

FileHandle FileHandle::create_temporary(const std::filesystem::path& directory) {
    if (directory.empty()) return FileHandle(memfd_create("cairn", MFD_CLOEXEC));
    std::error_code ignored_error;
    std::filesystem::create_directories(directory, ignored_error);
    std::string path_template = directory / "temporary-XXXXXX";
    FileHandle file(mkostemp(path_template.data(), O_CLOEXEC));
    unlink(path_template.c_str());
    return file;
}

FileHandle FileHandle::create(const std::filesystem::path& path) {
    return FileHandle(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
}

FileHandle FileHandle::create_private(const std::filesystem::path& path) {
    return FileHandle(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

std::optional<FileHandle> FileHandle::try_lock(const std::filesystem::path& path, LockMode mode) {
    const int file_descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file_descriptor < 0) return std::nullopt;
    FileHandle file(file_descriptor);
    const int operation = mode == LockMode::shared ? LOCK_SH : LOCK_EX;
    if (flock(file_descriptor, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
    return file;
}

FileHandle& FileHandle::operator=(FileHandle&& other) noexcept {
    std::swap(file_descriptor_, other.file_descriptor_);
    return *this;
}

FileHandle::~FileHandle() {
    if (file_descriptor_ >= 0) close(file_descriptor_);
}

std::uint64_t FileHandle::size() const {
    return static_cast<std::uint64_t>(get_file_status(file_descriptor_).st_size);
}

std::string FileHandle::get_fingerprint() const {
    // `st_ctim` changes even if a tool restores `st_mtim`.
    const struct stat status = get_file_status(file_descriptor_);
    return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

void FileHandle::punch_hole(const ByteRange& range) const {
    fallocate(file_descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(range.offset),
              static_cast<off_t>(range.size));
}

void FileHandle::flush_to_disk() const {
    if (fsync(file_descriptor_) != 0) throw_errno_error();
}

Bytes FileHandle::read(std::optional<ByteRange> range) const {
    const std::uint64_t file_size = size();
    const ByteRange requested_range = range.value_or(ByteRange{0, file_size});
    const std::uint64_t length =
        std::min(requested_range.size, file_size - std::min(requested_range.offset, file_size));
    if (length > max_payload_bytes)
        throw_error(DiagnosticCode::limit_exceeded, "read size is {} bytes (maximum {})", length, max_payload_bytes);
    return Bytes::allocate(length, [&](std::span<std::byte> output) { read_exactly(requested_range.offset, output); });
}

void FileHandle::read_exactly(std::uint64_t offset, std::span<std::byte> output) const {
    while (!output.empty()) {
        const ssize_t bytes_read =
            TEMP_FAILURE_RETRY(pread(file_descriptor_, output.data(), output.size(), static_cast<off_t>(offset)));
        if (bytes_read < 0) throw_errno_error();
        if (bytes_read == 0)
            throw_error(DiagnosticCode::corrupt_data, "truncated file: unexpected end of file at byte {}", offset);
        output = output.subspan(static_cast<std::size_t>(bytes_read));
        offset += static_cast<std::uint64_t>(bytes_read);
    }
}

void FileHandle::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t bytes_written =
            TEMP_FAILURE_RETRY(pwrite(file_descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
        if (bytes_written < 0) throw_errno_error();
        bytes = bytes.subspan(static_cast<std::size_t>(bytes_written));
        offset += static_cast<std::uint64_t>(bytes_written);
    }
}

}  // namespace cairn
