#pragma once

#include <map>
#include <string>
#include <vector>

namespace cairn::test {

/// Returns small valid files in several variants of each single-file format, keyed by format name.
std::map<std::string, std::vector<std::string>> make_sample_files();

/// Returns `copy_count` copies of `valid_file`, each truncated or with up to three mutated bytes. The result is
/// deterministic.
std::vector<std::string> make_corrupt_copies(const std::string& valid_file, std::size_t copy_count);

}  // namespace cairn::test
