#pragma once

#include "app/gui/tools/tool.h"
#include "app/gui/widgets/icons.h"

#include <memory>
#include <span>

/// All tools, in toolbar order. Each tool's source file defines `make_NAME_tool`, and its icon is `Icon::NAME`.
#define CAIRN_TOOLS(X) \
    X(pick)            \
    X(distance)        \
    X(area)            \
    X(angle)           \
    X(volume)          \
    X(note)            \
    X(box)             \
    X(polygon)         \
    X(slice)           \
    X(profile)

namespace cairn {

/// One entry of the table that defines the toolbar, the Tools menu and the tool shortcuts.
struct ToolDescriptor {
    const char* name = nullptr;
    const char* label = nullptr;
    const char* shortcut = nullptr;
    const char* help_text = nullptr;
    std::unique_ptr<Tool> (*create_tool)(const ToolContext&) = nullptr;
    bool (*is_in_use)(const Clip&) = nullptr;  ///< True if the tool's clip is set, even while the tool is inactive.
    bool starts_group = false;
    Icon icon = Icon::pointer;  ///< Set by `get_tool_table`.
};

template <typename ToolType, auto... Arguments>
std::unique_ptr<Tool> make_tool(const ToolContext& context) {
    return std::make_unique<ToolType>(context, Arguments...);
}

#define CAIRN_DECLARE_TOOL(name) ToolDescriptor make_##name##_tool();
CAIRN_TOOLS(CAIRN_DECLARE_TOOL)

std::span<const ToolDescriptor> get_tool_table();

}  // namespace cairn
