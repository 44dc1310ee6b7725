#pragma once

#include "app/gui/tools/tool.h"

namespace cairn {

/// Base class for tools that create polylines or polygons one click per vertex, and whose vertices can be dragged.
class PathTool : public Tool {
public:
    bool on_press(const glm::dvec2& pixel) final;
    void on_drag(const glm::dvec2& pixel) final;
    void on_click(const glm::dvec2& pixel) final;
    bool is_drawing() const final { return !draft_.empty(); }
    void finish_drawing() final;
    void remove_last_point() final;
    void cancel_drawing() final { draft_.clear(); }

protected:
    using Path = std::vector<glm::dvec3>;

    /// If `is_horizontal` is true, only x and y of a vertex are significant: the vertex may lie outside the data, and
    /// is dragged at constant z.
    PathTool(const ToolContext& context, const PathShape& shape, bool is_horizontal)
        : Tool(context), shape_(shape), is_horizontal_(is_horizontal) {}

    /// Returns the completed paths.
    virtual std::vector<Path> get_paths() const = 0;
    virtual void replace_path(std::size_t index, Path path) = 0;
    virtual void add_path(Path path) = 0;

    /// Returns the draft path plus the vertex that a click at `pointer_position` would add.
    Path make_preview_path(const std::optional<glm::dvec2>& pointer_position) const;

    /// Returns the hint to display while a draft path exists.
    std::string_view get_drawing_hint() const;

private:
    struct Vertex {
        std::optional<std::size_t> path_index;  ///< std::nullopt for the draft path.
        std::size_t vertex_index = 0;
        glm::dvec3 point{0};
    };

    std::optional<Vertex> find_vertex(const glm::dvec2& pixel) const;
    std::optional<glm::dvec3> pick_position(const glm::dvec2& pixel) const;

    PathShape shape_;
    bool is_horizontal_;
    Path draft_;
    std::optional<Vertex> dragged_vertex_;
};

}  // namespace cairn
