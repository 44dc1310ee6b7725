#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

class QWidget;

namespace cairn {

class Executor;
struct IndexCache;
struct RemoteCache;

// Each prompt returns an empty result if the user cancels.
std::vector<std::string> prompt_open_files(QWidget& parent);
std::vector<std::string> prompt_open_directory(QWidget& parent);
std::vector<std::string> prompt_open_url(QWidget& parent);

/// The returned path ends in one of `extensions`, such as ".png". If the file exists, the user has confirmed
/// overwriting it.
std::filesystem::path prompt_save_path(QWidget& parent, const char* title, const std::filesystem::path& suggested_path,
                                       std::span<const std::string_view> extensions);

/// Shows `question`. Returns true if the user clicks the button labeled `accept_label`.
bool confirm_action(QWidget& parent, const std::string& question, const char* accept_label);

/// Shows the size of both caches, with a button that clears them in a job of `executor`.
void show_cache_dialog(QWidget& parent, const IndexCache& index_cache, const RemoteCache& remote_cache,
                       Executor& executor);

/// Returns an unused, timestamped path in `QStandardPaths::PicturesLocation`, or in the home directory if that does not
/// exist.
std::filesystem::path make_unique_screenshot_path();

}  // namespace cairn
