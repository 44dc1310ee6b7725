#include "loaders/io/file/local_file.h"

#include "octree/platform/file_handle.h"

#include <mutex>

namespace cairn {
namespace {

/// Reopens the file for each read, because a directory can contain more tiles than the file descriptor limit.
class LocalInput final : public Input {
public:
    LocalInput(const std::filesystem::path& path, const FileHandle& file, IoStats& io_stats)
        : Input(file.size(), fmt::format("{}\n{}", canonical(path).string(), file.get_fingerprint())),
          path_(path),
          fingerprint_(file.get_fingerprint()),
          io_stats_(&io_stats) {}

private:
    void read_unchecked(std::uint64_t offset, std::span<std::byte> out) const override {
        const FileHandle file = FileHandle::open_read_only(path_);
        file.read_exactly(offset, out);
        if (file.get_fingerprint() != fingerprint_)
            throw_error(DiagnosticCode::corrupt_data, "the file changed while being read");
        ++io_stats_->request_count;
        io_stats_->byte_count += out.size();
    }

    std::filesystem::path path_;
    std::string fingerprint_;
    IoStats* io_stats_;
};

/// Records the fingerprint of a file at its first read, and throws if a later read finds a different one.
class FingerprintChecker {
public:
    void check_unchanged(const std::string& fingerprint) {
        const std::scoped_lock lock(mutex_);
        if (fingerprint_.empty()) fingerprint_ = fingerprint;
        if (fingerprint_ != fingerprint)
            throw_error(DiagnosticCode::corrupt_data, "the file changed while open; open the file again");
    }

private:
    std::mutex mutex_;
    std::string fingerprint_;
};

class LocalFile final : public File {
public:
    LocalFile(std::filesystem::path path, IoStats& io_stats) : path_(std::move(path)), io_stats_(&io_stats) {}

    std::string get_name() const override { return path_; }
    std::string get_path() const override { return std::filesystem::absolute(path_).lexically_normal(); }

    FilePtr resolve_sibling(std::string_view relative_path) const override {
        return make_local_file(path_.parent_path() / relative_path, *io_stats_);
    }

    InputPtr open(const std::stop_token& /*stop_token*/) const override {
        return std::make_shared<LocalInput>(path_, FileHandle::open_read_only(path_), *io_stats_);
    }

    // The read is deferred, so it runs on a worker thread immediately before the bytes are used.
    void fetch(std::optional<ByteRange> range, RequestHandlePtr /*request_handle*/,
               FetchCallback callback) const override {
        callback([path = path_, io_stats = io_stats_, fingerprint_checker = fingerprint_checker_, range] {
            ++io_stats->request_count;
            const FileHandle file = FileHandle::open_read_only(path);
            Bytes bytes = file.read(range);
            fingerprint_checker->check_unchanged(file.get_fingerprint());
            io_stats->byte_count += bytes.size();
            return bytes;
        });
    }

private:
    std::filesystem::path path_;
    IoStats* io_stats_;
    std::shared_ptr<FingerprintChecker> fingerprint_checker_ = std::make_shared<FingerprintChecker>();
};

}  // namespace

FilePtr make_local_file(std::filesystem::path path, IoStats& io_stats) {
    return std::make_shared<LocalFile>(std::move(path), io_stats);
}

}  // namespace cairn
