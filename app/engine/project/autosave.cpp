#include "app/engine/project/autosave.h"

#include "app/engine/project/project_file.h"
#include "loaders/io/output/staged_output.h"
#include "octree/platform/xdg_directory.h"

#include <algorithm>

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view project_file_name = "unsaved.cairn";
constexpr std::string_view path_file_name = "home";

fs::path get_autosave_root() {
    return get_xdg_directory("XDG_STATE_HOME", ".local/state") / "autosave";
}

}  // namespace

Autosave Autosave::create() {
    create_directories(get_autosave_root());
    return Autosave(LockedDirectory::create(get_autosave_root(), ""));
}

std::vector<Autosave> Autosave::find_orphaned() {
    std::vector<Autosave> autosaves;
    for (LockedDirectory& directory : LockedDirectory::list_abandoned(get_autosave_root(), "")) {
        if (std::error_code error_code; exists(directory.path / project_file_name, error_code)) {
            autosaves.push_back(Autosave(std::move(directory)));
        } else if (!error_code) {
            directory.remove();
        }
    }
    std::ranges::sort(autosaves, std::greater{}, &Autosave::get_write_time);
    return autosaves;
}

void Autosave::write(const Project& project, const fs::path& project_path) const {
    if (project_path != read_project_path())
        write_file_atomically(directory_.path / path_file_name, project_path.string());
    write_project(project, directory_.path / project_file_name);
}

Project Autosave::read() const {
    return read_project(directory_.path / project_file_name);
}

fs::path Autosave::read_project_path() const {
    return exists(directory_.path / path_file_name)
               ? FileHandle::open_read_only(directory_.path / path_file_name).read(std::nullopt).as_text()
               : "";
}

fs::file_time_type Autosave::get_write_time() const {
    std::error_code error_code;
    return last_write_time(directory_.path / project_file_name, error_code);
}

void Autosave::discard() const {
    directory_.remove();
}

}  // namespace cairn
