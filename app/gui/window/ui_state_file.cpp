#include "app/gui/window/ui_state_file.h"

#include "octree/core/error.h"
#include "octree/platform/environment.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <array>
#include <fstream>
#include <span>

namespace cairn {
namespace {

const char* get_code_name(DiagnosticCode code) {
    switch (code) {
        case DiagnosticCode::none: return "none";
        case DiagnosticCode::corrupt_data: return "corrupt_data";
        case DiagnosticCode::unsupported: return "unsupported";
        case DiagnosticCode::limit_exceeded: return "limit_exceeded";
        case DiagnosticCode::incompatible: return "incompatible";
        case DiagnosticCode::invalid_argument: return "invalid_argument";
        case DiagnosticCode::ambiguous_columns: return "ambiguous_columns";
        case DiagnosticCode::usage: return "usage";
        case DiagnosticCode::out_of_memory: return "out_of_memory";
        case DiagnosticCode::graphics: return "graphics";
        case DiagnosticCode::internal: return "internal";
        case DiagnosticCode::unavailable: return "unavailable";
        case DiagnosticCode::not_found: return "not_found";
        case DiagnosticCode::server_unavailable: return "server_unavailable";
        case DiagnosticCode::corrupt_cache: return "corrupt_cache";
        case DiagnosticCode::cancelled: return "cancelled";
    }
    return "";
}

QJsonArray to_json_array(const QRect& rectangle) {
    return {rectangle.x(), rectangle.y(), rectangle.width(), rectangle.height()};
}

QJsonArray to_json_array(const glm::dvec3& vector) {
    return {vector.x, vector.y, vector.z};
}

QJsonObject to_json_object(const std::map<std::string, std::string>& texts) {
    QJsonObject object;
    for (const auto& [name, text] : texts) object.insert(QString::fromStdString(name), QString::fromStdString(text));
    return object;
}

QJsonArray to_json_array(std::span<const NamedRectangle> items, const QPoint& offset) {
    QJsonArray array;
    for (const NamedRectangle& item : items) {
        const QRect rectangle = QRectF(item.position.x, item.position.y, item.size.x, item.size.y).toRect();
        array.append(QJsonObject{{"name", QString::fromStdString(item.name)},
                                 {"rectangle", to_json_array(rectangle.translated(offset))},
                                 {"is_visible", item.is_visible}});
    }
    return array;
}

QJsonArray to_json_array(const Diagnostics& diagnostics) {
    constexpr std::array severity_names{"info", "warning", "error"};
    QJsonArray array;
    for (const Diagnostic& diagnostic : diagnostics) {
        array.append(QJsonObject{{"severity", severity_names[static_cast<std::size_t>(diagnostic.severity)]},
                                 {"code", get_code_name(diagnostic.code)},
                                 {"text", QString::fromStdString(diagnostic.to_string())}});
    }
    return array;
}

}  // namespace

std::optional<std::filesystem::path> get_ui_state_file_path() {
    const std::string path = get_environment_variable("CAIRN_UI_STATE_FILE").value_or("");
    return path.empty() ? std::nullopt : std::optional<std::filesystem::path>(path);
}

void write_ui_state_file(const UiStateReport& report, const std::filesystem::path& path) {
    const QPoint view_offset = report.view_rectangle.topLeft();
    const QJsonObject state{{"frame_count", static_cast<qint64>(report.frame_count)},
                            {"marker_count", static_cast<qint64>(report.marker_count)},
                            {"is_idle", report.is_idle},
                            {"active_tool", QString::fromStdString(report.active_tool_name)},
                            {"title", QString::fromStdString(report.title)},
                            {"eye", to_json_array(report.camera.get_eye())},
                            {"forward", to_json_array(report.camera.get_forward())},
                            {"texts", to_json_object(report.recording.texts)},
                            {"view", to_json_array(report.view_rectangle)},
                            {"panels", to_json_array(report.recording.panels, view_offset)},
                            {"widgets", to_json_array(report.recording.widgets, view_offset)},
                            {"messages", to_json_array(report.recording.messages)}};
    // `write_file_atomically` would flush to disk in every frame.
    const std::filesystem::path temporary_path = path.string() + ".tmp";
    std::ofstream stream(temporary_path);
    stream << QJsonDocument(state).toJson(QJsonDocument::Compact).toStdString();
    stream.close();
    if (!stream)
        throw_diagnostic({DiagnosticCode::unavailable, "cannot write the UI state file", temporary_path.string()});
    std::filesystem::rename(temporary_path, path);
}

}  // namespace cairn
