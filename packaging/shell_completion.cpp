#include "app/cli/program/help.h"
#include "cli_generators.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace cairn {
namespace {

/// Returns the lowercase (literal) alternatives of a `syntax` such as "auto|rgb|ATTRIBUTE".
std::vector<std::string> parse_literal_choices(const std::string& syntax) {
    std::vector<std::string> choices = CLI::detail::split(syntax, '|');
    std::erase_if(choices,
                  [](const std::string& choice) { return choice.empty() || choice != CLI::detail::to_lower(choice); });
    return choices;
}

/// Returns the branches of a shell `case` on "COMMAND:PREVIOUS_WORD:CURRENT_WORD".
std::string format_case_branches(const CLI::App& command, const std::string& command_name) {
    std::string text;
    std::vector<std::string> flags;
    for (const CLI::Option* option : command.get_options()) {
        std::ranges::move(get_flags(*option), std::back_inserter(flags));
        const std::vector<std::string> choices = parse_literal_choices(option->get_type_name());
        if (option->get_items_expected_min() == 0 || choices.empty()) continue;
        text += fmt::format("        {}:{}:*) words='{}' ;;\n", command_name, flags.back(), fmt::join(choices, " "));
    }
    return text + fmt::format("        {}:*:-*) words='{}' ;;\n", command_name, fmt::join(flags, " "));
}

}  // namespace

std::string generate_bash_completion(const CLI::App& program) {
    std::string case_branches;
    std::vector<std::string> command_names;
    for (const CLI::App* command : program.get_subcommands({}))
        case_branches += format_case_branches(*command, command_names.emplace_back(command->get_name()));
    return fmt::format(R"sh(# shellcheck shell=bash
_cairn() {{
    local command=window words=
    case ${{COMP_WORDS[1]}} in {0}) ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}} ;; esac
    case $command:$3:$2 in
{1}{2}    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
    if ((COMP_CWORD == 1)) && [[ $2 != -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W '{3}' -- "$2"; compgen -f -- "$2")
    fi
}}
complete -o default -o filenames -F _cairn cairn
)sh",
                       fmt::join(command_names, "|"), case_branches, format_case_branches(program, "window"),
                       fmt::join(command_names, " "));
}

}  // namespace cairn
