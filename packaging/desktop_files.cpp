#include "app/cli/program/command_table.h"
#include "app/engine/overlay/logo.h"
#include "app/engine/overlay/theme_colors.h"
#include "cli_generators.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/output/staged_output.h"
#include "loaders/io/text/field_parsing.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace cairn {
namespace {

struct MimeType {
    std::string_view name;
    std::string_view title;
    std::string_view pattern;
};

std::vector<MimeType> list_mime_types() {
    std::vector<MimeType> types{{"application/x-cairn-project", "Cairn project", "*.cairn"}};
    for (const Format& format : get_file_formats()) {
        if (format.mime_types.empty()) continue;
        const std::vector<std::string_view> patterns = split_fields(format.file_patterns, ' ');
        for (std::size_t i = 0; const std::string_view name : split_fields(format.mime_types, ' '))
            types.push_back({name, format.title, patterns.at(i++)});
    }
    return types;
}

/// The glob weight is below the default of 50, so that MIME types already registered for an extension take precedence.
std::string generate_mime_package() {
    std::string mime_type_elements;
    for (const auto& [name, title, pattern] : list_mime_types()) {
        mime_type_elements += fmt::format(
            R"(  <mime-type type="{}"><comment>{}</comment><icon name="cairn"/><glob pattern="{}" weight="45"/></mime-type>
)",
            name, title, pattern);
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
{}</mime-info>
)",
                       mime_type_elements);
}

std::string generate_desktop_entry() {
    std::string mime_type_list;
    for (const MimeType& type : list_mime_types()) mime_type_list += fmt::format("{};", type.name);
    return fmt::format(R"([Desktop Entry]
Type=Application
Name=Cairn
GenericName=Point Cloud and Voxel Viewer
Comment=Explore, measure and cut point clouds and voxel volumes of any size
Exec=cairn %F
Icon=cairn
Categories=Graphics;3DGraphics;Viewer;
Keywords=LiDAR;point cloud;voxel;survey;LAS;LAZ;E57;VDB;
MimeType={}
)",
                       mime_type_list);
}

std::string generate_icon_svg() {
    std::string rect_elements;
    for (const LogoBar& bar : logo_bars) {
        rect_elements += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="{}"/>)", bar.left, bar.top,
                                     bar.width, bar.height, bar.get_radius());
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="128" height="128" viewBox="-0.25 -0.25 1.5 1.5">
<rect x="-0.2" y="-0.2" width="1.4" height="1.4" rx="0.28" fill="#{:06x}"/>
<g fill="#{:06x}">{}</g>
</svg>
)",
        theme::surface, theme::accent, rect_elements);
}

void write_desktop_files(const std::filesystem::path& output_directory) {
    Options unused_options;
    const std::unique_ptr<CLI::App> program = create_cli_parser(unused_options);
    for (const auto& [name, content] : {std::pair{"mime/packages/cairn.xml", generate_mime_package()},
                                        {"icons/hicolor/scalable/apps/cairn.svg", generate_icon_svg()},
                                        {"man/man1/cairn.1", generate_manual_page(*program)},
                                        {"bash-completion/completions/cairn", generate_bash_completion(*program)},
                                        {"applications/cairn.desktop", generate_desktop_entry()}}) {
        create_directories((output_directory / name).parent_path());
        write_file_atomically(output_directory / name, content);
    }
}

}  // namespace

}  // namespace cairn

/// Usage: cairn_desktop_files OUTPUT_DIRECTORY. Writes the desktop integration files, the manual page and the shell
/// completion in the layout of /usr/share.
int main(int argc, char** argv) try {
    if (argc != 2) {
        cairn::throw_error(cairn::DiagnosticCode::usage, "expected one argument, OUTPUT_DIRECTORY, but got {}",
                           argc - 1);
    }
    cairn::write_desktop_files(argv[1]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "cairn_desktop_files: %s\n", error.what());
    return 1;
}
