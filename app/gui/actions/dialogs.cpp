#include "app/gui/actions/dialogs.h"

#include "app/engine/settings/quantity.h"
#include "loaders/dataset/cache/index_cache.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/cache/remote_cache.h"
#include "octree/core/executor.h"
#include "octree/core/string_utils.h"

#include <QDateTime>
#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QStandardPaths>

#include <tuple>

namespace cairn {
namespace {

std::vector<std::string> to_uris(const QStringList& texts) {
    std::vector<std::string> uris;
    for (const QString& text : texts) {
        if (!text.isEmpty()) uris.push_back(text.toStdString());
    }
    return uris;
}

}  // namespace

std::vector<std::string> prompt_open_files(QWidget& parent) {
    QStringList patterns;
    for (const Format& format : get_file_formats())
        patterns.append(QString::fromStdString(std::string(format.file_patterns)));
    const QString filter = "Points, voxels and projects (" + patterns.join(' ') + " *.cairn);;All files (*)";
    return to_uris(QFileDialog::getOpenFileNames(&parent, "Open File", {}, filter));
}

std::vector<std::string> prompt_open_directory(QWidget& parent) {
    return to_uris({QFileDialog::getExistingDirectory(&parent, "Open Directory")});
}

std::vector<std::string> prompt_open_url(QWidget& parent) {
    constexpr int dialog_width = 560;
    QInputDialog dialog(&parent);
    dialog.setWindowTitle("Open URL");
    dialog.setLabelText("The URL of a dataset or of its directory:");
    dialog.resize(dialog_width, 0);
    const QString text = dialog.exec() == QDialog::Accepted ? dialog.textValue().trimmed() : QString();
    return to_uris(
        {text.isEmpty() || text.contains("://") || is_demo_uri(text.toStdString()) ? text : "https://" + text});
}

std::filesystem::path prompt_save_path(QWidget& parent, const char* title, const std::filesystem::path& suggested_path,
                                       std::span<const std::string_view> extensions) {
    QStringList filters;
    for (const std::string_view extension : extensions) {
        filters.append(
            QString("%1 (*%2)").arg(QString::fromUtf8(extension.substr(1)).toUpper(), QString::fromUtf8(extension)));
    }
    QFileDialog dialog(&parent, title, QString::fromStdString(suggested_path), filters.join(";;"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    // Overwriting is confirmed below, after the extension has been appended.
    dialog.setOption(QFileDialog::DontConfirmOverwrite);
    while (dialog.exec() == QDialog::Accepted) {
        std::filesystem::path path = dialog.selectedFiles().front().toStdString();
        if (std::ranges::count(extensions, to_lower_case(path.extension().string())) == 0) {
            path += extensions[static_cast<std::size_t>(
                std::max<qsizetype>(filters.indexOf(dialog.selectedNameFilter()), 0))];
        }
        if (std::error_code error_code;
            !exists(path, error_code) ||
            confirm_action(parent, path.filename().string() + " already exists.", "&Replace"))
            return path;
    }
    return {};
}

bool confirm_action(QWidget& parent, const std::string& question, const char* accept_label) {
    QMessageBox dialog(QMessageBox::Warning, "Are You Sure?", QString::fromStdString(question), QMessageBox::Cancel,
                       &parent);
    dialog.setTextFormat(Qt::PlainText);
    const QPushButton* accept_button = dialog.addButton(accept_label, QMessageBox::DestructiveRole);
    dialog.setDefaultButton(QMessageBox::Cancel);
    dialog.exec();
    return dialog.clickedButton() == accept_button;
}

void show_cache_dialog(QWidget& parent, const IndexCache& index_cache, const RemoteCache& remote_cache,
                       Executor& executor) {
    const std::uint64_t index_bytes = get_total_bytes(index_cache.list_entries());
    const std::uint64_t remote_bytes = remote_cache.get_size_bytes();
    QMessageBox dialog(QMessageBox::NoIcon, "Cache", {}, QMessageBox::Close, &parent);
    dialog.setTextFormat(Qt::PlainText);
    dialog.setText(QString::fromStdString(
        fmt::format("Large files and remote data reopen quickly from the cache in\n{}\n\nIndexes: {} of at most "
                    "{}\nRemote nodes: {} of at most {}\n\nClearing the cache does not affect the source files.",
                    index_cache.directory.string(), format_bytes(index_bytes), format_bytes(index_cache.max_size_bytes),
                    format_bytes(remote_bytes), format_bytes(remote_cache.max_size_bytes))));
    QPushButton* clear_button = dialog.addButton("Clear the Cache", QMessageBox::DestructiveRole);
    clear_button->setEnabled(index_bytes + remote_bytes > 0);
    dialog.exec();
    if (dialog.clickedButton() != clear_button) return;
    // Discarding the handle requests cancellation, which this job ignores.
    std::ignore = executor.start_job([index_cache, remote_cache](const TaskContext& /*task*/) {
        index_cache.trim(0);
        remote_cache.trim(0);
    });
}

std::filesystem::path make_unique_screenshot_path() {
    QString directory = QStandardPaths::writableLocation(QStandardPaths::PicturesLocation);
    if (!QDir(directory).exists()) directory = QDir::homePath();
    const QString stem = directory + QDateTime::currentDateTime().toString("'/cairn-'yyyy-MM-dd-HHmmss");
    QString path = stem + ".png";
    for (int suffix_number = 2; QFile::exists(path); ++suffix_number)
        path = stem + QString("-%1.png").arg(suffix_number);
    return path.toStdString();
}

}  // namespace cairn
