#include "memory_file.h"

#include <filesystem>

namespace cairn::test {
namespace {

class MemoryFile final : public File {
public:
    MemoryFile(std::shared_ptr<const MemoryDirectory> directory, std::string path)
        : directory_(std::move(directory)), path_(std::move(path)) {}

    std::string get_name() const override { return path_; }
    std::string get_path() const override { return path_; }

    FilePtr resolve_sibling(std::string_view relative_path) const override {
        return make_memory_file(directory_, std::filesystem::path(path_).parent_path() / relative_path);
    }

    InputPtr open(const std::stop_token& /*stop_token*/) const override {
        if (!directory_->contains(path_)) throw_error(DiagnosticCode::not_found, "no such file");
        return std::make_shared<BytesInput>(directory_->at(path_));
    }

    void fetch(std::optional<ByteRange> range, RequestHandlePtr /*request_handle*/,
               FetchCallback callback) const override {
        callback(
            [file = *this, range] { return file.open({})->read(range.value_or(ByteRange{0, max_payload_bytes})); });
    }

private:
    std::shared_ptr<const MemoryDirectory> directory_;
    std::string path_;
};

}  // namespace

FilePtr make_memory_file(std::shared_ptr<const MemoryDirectory> directory, std::string path) {
    return std::make_shared<MemoryFile>(std::move(directory), std::move(path));
}

}  // namespace cairn::test
