#include "app/engine/scene/inspect.h"

#include "loaders/io/text/column_formatter.h"

#include <fmt/format.h>

namespace cairn {
namespace {

struct PropertyFormatter final : PropertySink {
    Properties properties;

    void add_text(std::string_view name, std::string text) override { properties.emplace_back(name, std::move(text)); }

    void add_coordinate(std::string_view name, double coordinate) override {
        add_text(name, fmt::to_string(round_coordinate(coordinate)));
    }

    void add_column_value(const PointBatch& batch, const Column& column, std::size_t index) override {
        ColumnFormatter(batch, column).append(index, properties.emplace_back(column.attribute.name, "").second);
    }
};

}  // namespace

glm::dvec3 get_source_position(const PickHit& hit) {
    return hit.position / hit.tree->get_axis_scale();
}

glm::dvec3 to_markup_position(const Tree& tree, const glm::dvec3& position) {
    return tree.get_rotation() * position / tree.get_axis_scale();
}

std::function<Properties(const TaskContext&)> make_inspection_job(const PickHit& hit) {
    const InspectionRequest request{{hit.position, hit.cell}, hit.tree->get_axis_scale(), hit.style->filter};
    return [source = hit.tree->get_source(), node = hit.node->record, request](const TaskContext& task) {
        PropertyFormatter formatter;
        source->inspect_element(node, start_node_read(*source, node, task.stop_token)(), request, formatter);
        return std::move(formatter.properties);
    };
}

}  // namespace cairn
