#include "app/gui/preferences/recent_sources.h"

#include "app/engine/scene/scene.h"
#include "app/gui/preferences/preferences.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/file_system.h"

#include <QStringList>

namespace cairn {
namespace {

constexpr std::size_t max_entry_count = 8;
constexpr const char* settings_key = "recent_sources";

}  // namespace

RecentSources::RecentSources() {
    for (const QString& uri : open_preferences().value(settings_key).toStringList()) {
        uris_.push_back(uri.toStdString());
    }
}

void RecentSources::add(const std::string& uri) {
    if (is_demo_uri(uri) || redact_credentials(uri) != uri) return;
    const std::string entry = Url::is_url(uri) ? uri : std::filesystem::absolute(uri).lexically_normal().string();
    uris_ = RecentSources().uris_;  // Another window may have added entries.
    std::erase(uris_, entry);
    uris_.insert(uris_.begin(), entry);
    uris_.resize(std::min(uris_.size(), max_entry_count));
    save();
}

void RecentSources::add_opened_layers(const Scene& scene) {
    for (const Layer& layer : scene.get_layers()) {
        if (layer.tree && layer.uris.size() == 1 && !layer.is_project_layer && added_layer_ids_.insert(layer.id).second)
            add(layer.uris.front());
    }
}

void RecentSources::clear() {
    uris_.clear();
    save();
}

void RecentSources::save() const {
    QStringList uri_list;
    for (const std::string& uri : uris_) uri_list.append(QString::fromStdString(uri));
    open_preferences().setValue(settings_key, uri_list);
}

}  // namespace cairn
