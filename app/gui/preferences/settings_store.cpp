#include "app/gui/preferences/settings_store.h"

#include "app/gui/preferences/preferences.h"
#include "octree/core/error.h"

namespace cairn {
namespace {

constexpr const char* settings_group = "settings";
constexpr const char* statistics_key = "settings/engine-statistics";

Settings make_window_defaults() {
    Settings settings;
    settings.shows_legend = settings.shows_measurements = true;
    return settings;
}

QString get_preference_key(const Setting& setting) {
    return QString::fromStdString(fmt::format("{}/{}", settings_group, setting.key));
}

}  // namespace

Settings load_stored_settings() {
    const QSettings stored_values = open_preferences();
    Settings settings = make_window_defaults();
    for (const Setting& setting : get_setting_table()) {
        if (setting.scope == SettingScope::data || !stored_values.contains(get_preference_key(setting))) continue;
        try {
            parse_setting(setting, stored_values.value(get_preference_key(setting)).toString().toStdString(), settings);
        } catch (const Error&) {
            // The value is corrupt or from another release.
            copy_setting(setting, make_window_defaults(), settings);
        }
    }
    return settings;
}

bool load_statistics_visibility() {
    return open_preferences().value(statistics_key).toBool();
}

void store_statistics_visibility(bool is_visible) {
    open_preferences().setValue(statistics_key, is_visible);
}

void SettingsStore::save_changes(const Document& document) {
    if (std::exchange(previous_revision_, document.get_revision()) == document.get_revision()) return;
    const Settings& current_settings = document.get_settings();
    if (current_settings == previous_settings_) return;
    for (const Setting& setting : get_setting_table()) {
        const std::string text = format_setting(setting, current_settings);
        if (setting.scope != SettingScope::data && text != format_setting(setting, previous_settings_))
            open_preferences().setValue(get_preference_key(setting), QString::fromStdString(text));
    }
    previous_settings_ = current_settings;
}

void SettingsStore::reset_settings(Document& document) {
    open_preferences().remove(settings_group);
    previous_settings_ = make_window_defaults();
    previous_settings_.filter = document.get_settings().filter;
    document.execute(SetSettings{previous_settings_});
}

}  // namespace cairn
