#pragma once

#include "app/cli/options.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace cairn {

/// Adds an option whose value is passed to `parse`. An `Error` from `parse` becomes a usage error about `name`.
CLI::Option* add_parsed_option(CLI::App& command, const std::string& name, const std::string& syntax,
                               const std::string& help, const std::function<void(const std::string&)>& parse);

/// Throws a usage error unless `text` is a finite number greater than 0.
double parse_positive_number(const std::string& text);

// Options shared by several commands. Each function adds them to `command`; parsing then fills `options`.

void add_cache_options(CLI::App& command, Options& options, const char* group);
void add_source_options(CLI::App& command, Options& options);
void add_filter_options(CLI::App& command, PointFilter& filter);
void add_view_options(CLI::App& command, Options& options);
void add_size_option(CLI::App& command, Options& options);

}  // namespace cairn
