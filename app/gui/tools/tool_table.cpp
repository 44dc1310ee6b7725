#include "app/gui/tools/tool_table.h"

#include <array>

namespace cairn {

std::span<const ToolDescriptor> get_tool_table() {
    const auto with_icon = [](ToolDescriptor descriptor, Icon icon) {
        descriptor.icon = icon;
        return descriptor;
    };
#define CAIRN_LIST_TOOL(name) with_icon(make_##name##_tool(), Icon::name),
    static const std::array descriptors{CAIRN_TOOLS(CAIRN_LIST_TOOL)};
    return descriptors;
}

}  // namespace cairn
