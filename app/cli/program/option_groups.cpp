#include "app/cli/program/option_groups.h"

#include "app/engine/project/project_file.h"
#include "app/engine/settings/filter_parser.h"
#include "loaders/formats/points/csv/column_names.h"
#include "loaders/formats/registry/input_formats.h"
#include "renderer/tiled_image_renderer.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace cairn {
namespace {

template <glm::length_t Count>
glm::vec<Count, double> parse_numbers(const std::string& text, char separator, std::string_view syntax) {
    const std::vector<std::string> fields = CLI::detail::split(text, separator);
    glm::vec<Count, double> numbers{};
    for (std::size_t i = 0; i < Count; ++i) {
        const auto number =
            fields.size() == Count ? parse_quantity(CLI::detail::trim_copy(fields[i]), Unit::factor) : std::nullopt;
        if (!number) throw_error(DiagnosticCode::usage, "invalid value \"{}\" (expected {})", text, syntax);
        numbers[static_cast<glm::length_t>(i)] = *number;
    }
    return numbers;
}

}  // namespace

CLI::Option* add_parsed_option(CLI::App& command, const std::string& name, const std::string& syntax,
                               const std::string& help, const std::function<void(const std::string&)>& parse) {
    const auto parse_or_throw = [name, parse](const std::string& text) {
        try {
            parse(text);
        } catch (const Error& error) {
            throw_usage_error(error.get_diagnostic().with_source(name));
        }
    };
    return command.add_option_function<std::string>(name, parse_or_throw, help)->type_name(syntax)->take_last();
}

double parse_positive_number(const std::string& text) {
    const double number = parse_quantity(text, Unit::factor).value_or(0);
    if (!(number > 0)) throw_error(DiagnosticCode::usage, "invalid value \"{}\" (expected a positive number)", text);
    return number;
}

void add_cache_options(CLI::App& command, Options& options, const char* group) {
    command
        .add_option("--cache-dir", options.load_options.cache.directory,
                    "Directory for indexes, remote nodes and temporary files; default: ~/.cache/cairn")
        ->type_name("DIR")
        ->group(group);
    const auto add_limit_option = [&](const char* name, const char* environment_variable, const char* help,
                                      std::uint64_t& limit_bytes) {
        const auto parse_limit = [&limit_bytes](const std::string& text) {
            const std::optional<double> size_bytes = parse_quantity(text, Unit::size_bytes);
            if (!size_bytes || *size_bytes < 0 || *size_bytes > 1e18)
                throw_error(DiagnosticCode::usage, "invalid size \"{}\" (expected 0 to 1e18 bytes, such as 20G)", text);
            limit_bytes = static_cast<std::uint64_t>(*size_bytes);
        };
        add_parsed_option(command, name, "BYTES", help, parse_limit)->envname(environment_variable)->group(group);
    };
    add_limit_option("--cache-size", "CAIRN_CACHE_SIZE", "Maximum size of the cached indexes; default: 50G",
                     options.load_options.cache.max_size_bytes);
    add_limit_option("--remote-cache-size", "CAIRN_REMOTE_CACHE_SIZE",
                     "Maximum size of the cached remote nodes; default: 4G", options.http_options.cache.max_size_bytes);
}

void add_source_options(CLI::App& command, Options& options) {
    constexpr const char* group = "Reading";
    std::string source_help = fmt::format("Files, directories, URLs, a {} project", project_extension);
    for (const Demo& demo : list_demos()) source_help += fmt::format(", {}", demo.uri);
    command.add_option("SOURCE", options.sources, source_help)
        ->type_name("")
        ->required(command.get_parent() != nullptr);
    const auto check_header = [](const std::string& line) {
        const bool is_valid = line.find(':') > 0 && line.find(':') != std::string::npos &&
                              line.find_first_of("\r\n") == std::string::npos;
        return std::string(is_valid ? "" : "invalid header (expected one line, 'Name: value')");
    };
    command
        .add_option("--header", options.http_options.headers,
                    "HTTP header, sent only to the servers of the URLs on the command line")
        ->type_name("'NAME: VALUE'")
        ->allow_extra_args(false)
        ->check(check_header)
        ->group(group);
    add_parsed_option(command, "--columns", "NAME,...",
                      "Columns of text files, such as x,y,z,-,intensity,r,g,b; - skips a column",
                      [&](const std::string& text) {
                          parse_columns_option(text);
                          options.load_options.read_options.columns = text;
                      })
        ->group(group);
    command
        .add_option("--grid", options.load_options.read_options.grid_name,
                    "Grid to read from a source with several grids; default: the first scalar grid")
        ->type_name("NAME")
        ->group(group);
    add_parsed_option(
        command, "--voxel-size", "SIZE", "Converts points to voxels of this size, in the data's unit",
        [&](const std::string& text) { options.load_options.read_options.voxel_size = parse_positive_number(text); })
        ->group(group);
    add_parsed_option(command, "--up-axis", "auto|x|y|z|-x|-y|-z",
                      "Axis of the sources that is shown as up; coordinates do not change",
                      [&](const std::string& text) {
                          options.load_options.up_axis = parse_up_axis(text);
                          options.has_up_axis = true;
                      })
        ->group(group);
    add_cache_options(command, options, group);
}

void add_filter_options(CLI::App& command, PointFilter& filter) {
    constexpr const char* group = "Clip and filter";
    Clip& clip = filter.clip;
    add_parsed_option(command, "--clip-box", "X0,Y0,Z0,X1,Y1,Z1", "Keeps the data inside this box",
                      [&](const std::string& text) { clip.box = parse_box(text); })
        ->group(group);
    add_parsed_option(command, "--clip-polygon", "X,Y,X,Y,X,Y,...",
                      "Keeps the data inside this polygon in the XY plane",
                      [&](const std::string& text) { clip.polygon = parse_xy_points(text, 3); })
        ->group(group);
    add_parsed_option(command, "--clip-z", "LOW..HIGH", "Keeps the data in this Z range; either bound may be omitted",
                      [&](const std::string& text) { clip.height_range = parse_interval(text); })
        ->group(group);
    command.add_flag("--clip-outside", clip.is_inverted, "Inverts the clip")->group(group);
    add_parsed_option(command, "--classes", "2,6,...", "Keeps the points of these classes, by number or name",
                      [&](const std::string& text) { filter.classes = parse_classes(text); })
        ->group(group);
    add_parsed_option(command, "--where", "ATTRIBUTE=LOW..HIGH", "Keeps the points in this range; may be repeated",
                      [&](const std::string& text) { filter.ranges.push_back(parse_attribute_range(text)); })
        ->trigger_on_parse()
        ->group(group);
}

void add_view_options(CLI::App& command, Options& options) {
    add_filter_options(command, options.settings.filter);
    const auto add_point_option = [&](const char* name, const char* help, std::optional<glm::dvec3>& point) {
        const auto parse_point = [&point](const std::string& text) { point = parse_numbers<3>(text, ',', "X,Y,Z"); };
        return add_parsed_option(command, name, "X,Y,Z", help, parse_point)->group("View");
    };
    CLI::Option* eye_option = add_point_option("--eye", "Camera position", options.viewpoint.eye);
    add_point_option("--target", "Camera target", options.viewpoint.target);
    command.add_option("--view", options.view_name, "View direction, or a named view of the project")
        ->type_name("top|front|side|iso|NAME")
        ->take_last()
        ->excludes(eye_option)
        ->group("View");

    for (const Setting& setting : get_setting_table()) {
        const auto parse_value = [&](const std::string& text) { parse_setting(setting, text, options.settings); };
        const std::string help(setting.help);
        if (const auto* toggle = std::get_if<ToggleControl>(&setting.control)) {
            const auto set_toggle = [&, member = toggle->member](std::int64_t flag_count) {
                options.settings.*member = flag_count > 0;
            };
            command.add_flag_function(fmt::format("--{0},!--no-{0}", setting.key), set_toggle, help)
                ->take_last()
                ->group("View");
        } else {
            add_parsed_option(command, fmt::format("--{}", setting.key), get_value_syntax(setting), help, parse_value)
                ->group("View");
        }
    }
}

void add_size_option(CLI::App& command, Options& options) {
    add_parsed_option(command, "--size", "WxH", "Image size in pixels; default: 1280x720",
                      [&](const std::string& text) {
                          const glm::dvec2 size = parse_numbers<2>(CLI::detail::to_lower(text), 'x', "WIDTHxHEIGHT");
                          if (size != glm::clamp(glm::floor(size), 1.0, double{max_image_dimension})) {
                              throw_error(DiagnosticCode::usage,
                                          "invalid image size \"{}\" (width and height must be integers from 1 to {})",
                                          text, max_image_dimension);
                          }
                          options.image_size = size;
                          options.has_size = true;
                      });
}

}  // namespace cairn
