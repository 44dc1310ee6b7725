#include "app/cli/program/help.h"
#include "cli_generators.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <map>

namespace cairn {
namespace {

std::string escape_roff(std::string text) {
    for (const auto& [character, escape_sequence] :
         {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"~", "\\(ti"}})
        text = CLI::detail::find_and_replace(text, character, escape_sequence);
    return text;
}

std::string format_options(const CLI::App& command, const std::string& group) {
    std::string text;
    for (const CLI::Option* option : command.get_options()) {
        const bool is_help = option->check_lname("help") || option->check_lname("help-all");
        if (option->get_group() != group || option->get_positional() || (is_help && command.get_parent() != nullptr))
            continue;
        const std::string value_syntax = option->get_items_expected_min() > 0 ? option->get_type_name() : "";
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                            escape_roff(fmt::to_string(fmt::join(get_flags(*option), ", "))), escape_roff(value_syntax),
                            escape_roff(option->get_description()));
    }
    return text;
}

std::string format_examples(const CLI::App& command) {
    return fmt::format(".PP\n.EX\n{}\n.EE\n", escape_roff(command.get_footer()));
}

std::string format_shared_options(const CLI::App& program, const std::string& group) {
    const auto has_group = [&](const CLI::App* subcommand) {
        return std::ranges::count(subcommand->get_groups(), group) > 0;
    };
    std::string command_names = "the window";
    for (const CLI::App* command : program.get_subcommands(has_group)) command_names += ", " + command->get_name();
    return fmt::format(".SS {}\nFor {}.\n{}", group, command_names, format_options(program, group));
}

}  // namespace

std::string generate_manual_page(const CLI::App& program) {
    std::string text = fmt::format(R"(.TH CAIRN 1 "" "Cairn {}"
.nh
.ad l
.SH NAME
cairn \- view point clouds and voxel volumes of any size
.SH SYNOPSIS
\fBcairn\fR [\fICOMMAND\fR] [\fISOURCE\fR...] [\fIOPTIONS\fR]
.SH DESCRIPTION
{}
.TP
\fISOURCE\fR
{}
{}.SH COMMANDS
)",
                                   CAIRN_VERSION, program.get_description(),
                                   program.get_option("SOURCE")->get_description(), format_examples(program));
    for (const CLI::App* command : program.get_subcommands({})) {
        text += fmt::format(".SS cairn {}\n{}.\n{}{}", command->get_name(), command->get_description(),
                            format_options(*command, "Options"), format_examples(*command));
    }
    text += ".SH OPTIONS\n" + format_options(program, "Options");
    for (const std::string& group : program.get_groups())
        text += group == "Options" ? "" : format_shared_options(program, group);
    return text + R"(.SH EXIT STATUS
0 on success, 1 on failure, 2 for a usage error, and 3 if the command finished but part of the input could not be read.
.SH ENVIRONMENT
.TP
CAIRN_CACHE_SIZE, CAIRN_REMOTE_CACHE_SIZE
The defaults of \fB\-\-cache\-size\fR and \fB\-\-remote\-cache\-size\fR.
.TP
CAIRN_RETRY_DELAY_SCALE
A positive number that multiplies the delays between retries of HTTP requests. The default is 1.
.TP
SSL_CERT_FILE
A file of certificate authorities to use instead of the system's.
.TP
XDG_CACHE_HOME, XDG_CONFIG_HOME, XDG_STATE_HOME
Replace \(ti/.cache, \(ti/.config and \(ti/.local/state in the paths below.
.SH FILES
.TP
\(ti/.cache/cairn
The cache of indexes and remote nodes. The directory can be deleted at any time.
.TP
\(ti/.config/cairn/cairn.conf
The window's size, settings and recent sources.
.TP
\(ti/.local/state/cairn
Autosaves of unsaved projects.
.SH SEE ALSO
The manual, in share/doc/cairn under the installation prefix.
)";
}

}  // namespace cairn
