#include "app/cli/program/help.h"

#include "octree/core/error.h"
#include "octree/core/string_utils.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace cairn {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t name_column_width = 30;

std::string wrap_words(std::span<const std::string> words) {
    std::string text;
    std::string line = " ";
    for (const std::string& word : words) {
        if (line.size() + word.size() >= line_width) text += std::exchange(line, " ") + '\n';
        line += ' ' + word;
    }
    return text + line + '\n';
}

class HelpFormatter final : public CLI::Formatter {
public:
    explicit HelpFormatter(bool is_short) : is_short_(is_short) {
        column_width(name_column_width);
        label("SUBCOMMAND", "COMMAND");
        label("REQUIRED", "(required)");
    }

    std::string make_group(std::string group, bool is_positional,
                           std::vector<const CLI::Option*> options) const override {
        if (!is_short_ || is_positional || group == "Options")
            return Formatter::make_group(is_positional ? "Sources" : group, is_positional, options);
        std::vector<std::string> names(options.size());
        std::ranges::transform(options, names.begin(),
                               [](const CLI::Option* option) { return get_flags(*option).front(); });
        return fmt::format("{} (see --help-all):\n{}", group, wrap_words(names));
    }

    std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
        return is_positional ? "SOURCE..." : fmt::to_string(fmt::join(get_flags(*option), ", "));
    }

    std::string make_option_opts(const CLI::Option* option) const override {
        const std::string type_name = option->get_type_name();
        return option->get_items_expected_min() == 0 || option->get_positional() ? "" : ' ' + type_name;
    }

    std::string make_usage(const CLI::App* command, std::string name) const override {
        std::string required_arguments = command->get_option_no_throw("SOURCE") != nullptr ? " SOURCE..." : "";
        for (const CLI::Option* option : command->get_options()) {
            if (option->get_required() && !option->get_positional())
                required_arguments += ' ' + get_flags(*option).front() + make_option_opts(option);
        }
        return fmt::format("\nUsage: {}{} [OPTIONS]\n", name,
                           command->get_parent() == nullptr ? " [COMMAND] [SOURCE...]" : required_arguments);
    }

    std::string make_footer(const CLI::App* command) const override {
        return "\nExamples:\n  " + CLI::detail::find_and_replace(command->get_footer(), "\n", "\n  ") + '\n';
    }

private:
    bool is_short_;
};

std::vector<std::string> get_all_flags(const CLI::App& command) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : command.get_options())
        std::ranges::move(get_flags(*option), std::back_inserter(flags));
    return flags;
}

void reject_misspelled_command(const CLI::App& program, const std::string& argument) {
    if (std::error_code error_code;
        argument.find_first_of("./:") != std::string::npos || std::filesystem::exists(argument, error_code))
        return;
    std::vector<std::string> names{"--help", "--version"};
    for (const CLI::App* command : program.get_subcommands({})) names.push_back(command->get_name());
    if (const std::string hint = format_suggestion(argument, names); !hint.empty())
        throw_error(DiagnosticCode::usage, "\"{}\" is not a command or a file{}", argument, hint);
}

}  // namespace

void add_help(CLI::App& command, const char* examples) {
    command.formatter(std::make_shared<HelpFormatter>(true))->footer(examples)->group("Commands");
    command.set_help_flag("-h,--help", "Prints this help");
    const auto show_full_help = [&command] {
        command.formatter(std::make_shared<HelpFormatter>(false));
        throw CLI::CallForHelp();
    };
    command.add_flag_callback("--help-all", show_full_help, "Prints the description of every option");
}

std::vector<std::string> get_flags(const CLI::Option& option) {
    std::vector<std::string> flags;
    for (const std::string& name : option.get_snames()) flags.push_back('-' + name);
    for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
    return flags;
}

void reject_unknown_arguments(const CLI::App& program, std::span<const std::string> sources) {
    const std::vector<CLI::App*> parsed_commands = program.get_subcommands();
    if (parsed_commands.empty() && !sources.empty()) reject_misspelled_command(program, sources.front());
    const CLI::App& command = parsed_commands.empty() ? program : *parsed_commands.front();
    for (const std::string& argument : program.remaining(true)) {
        if (!argument.starts_with('-') || argument == "--") continue;
        const std::string flag = argument.substr(0, argument.find('='));
        const auto has_flag = [&](const CLI::App* subcommand) {
            return subcommand->get_option_no_throw(flag) != nullptr;
        };
        std::vector<std::string> accepting_commands;
        for (const CLI::App* subcommand : program.get_subcommands(has_flag))
            accepting_commands.push_back(subcommand->get_name());
        if (accepting_commands.empty()) {
            throw_error(DiagnosticCode::usage, "unknown option {}{}", flag,
                        format_suggestion(flag, get_all_flags(command)));
        }
        throw_error(DiagnosticCode::usage, "option {} is valid only after the commands {}", flag,
                    fmt::join(accepting_commands, ", "));
    }
}

}  // namespace cairn
