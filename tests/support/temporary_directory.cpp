#include "support/temporary_directory.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace cairn::test {

TemporaryDirectory::TemporaryDirectory() {
    std::string path_template = std::filesystem::temp_directory_path() / "cairn-test-XXXXXX";
    if (mkdtemp(path_template.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot create directory " + path_template);
    path_ = path_template;
}

TemporaryDirectory::~TemporaryDirectory() {
    std::error_code ignored_error;
    std::filesystem::remove_all(path_, ignored_error);
}

std::string read_file(const Path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

Path write_file(const Path& path, std::string_view content) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

void extend_sparse_file(const Path& path, std::uint64_t size_bytes) {
    std::filesystem::resize_file(path, size_bytes - 1);
    std::ofstream(path, std::ios::binary | std::ios::app) << '\1';
}

}  // namespace cairn::test
