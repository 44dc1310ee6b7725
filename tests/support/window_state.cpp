#include "support/window_state.h"

#include <nlohmann/json.hpp>

namespace cairn::test {
namespace {

ScreenRectangle parse_screen_rectangle(const nlohmann::json& json) {
    return {{json.at(0).get<int>(), json.at(1).get<int>()}, {json.at(2).get<int>(), json.at(3).get<int>()}};
}

glm::dvec3 parse_state_vector(const nlohmann::json& json) {
    return {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>()};
}

}  // namespace

WindowState WindowState::read(const Path& state_path) {
    WindowState state;
    if (!exists(state_path)) return state;
    const nlohmann::json json = nlohmann::json::parse(read_file(state_path));
    state.frame_count = json.at("frame_count");
    state.marker_count = json.at("marker_count");
    state.is_idle = json.at("is_idle");
    state.active_tool = json.at("active_tool");
    state.eye = parse_state_vector(json.at("eye"));
    state.forward = parse_state_vector(json.at("forward"));
    json.at("texts").get_to(state.texts);
    state.view = parse_screen_rectangle(json.at("view"));
    for (const nlohmann::json& panel : json.at("panels"))
        state.panels.emplace(panel.at("name").get<std::string>(), parse_screen_rectangle(panel.at("rectangle")));
    for (const nlohmann::json& widget : json.at("widgets")) {
        if (widget.at("is_visible").get<bool>()) {
            state.visible_widgets.emplace(widget.at("name").get<std::string>(),
                                          parse_screen_rectangle(widget.at("rectangle")));
        }
    }
    for (const nlohmann::json& message : json.at("messages")) {
        (message.at("severity") == "error" ? state.error_messages : state.other_messages)
            .push_back(message.at("text").get<std::string>());
    }
    return state;
}

}  // namespace cairn::test
