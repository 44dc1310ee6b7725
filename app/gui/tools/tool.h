#pragma once

#include "app/engine/document/document.h"
#include "app/engine/overlay/annotation_renderer.h"
#include "app/gui/state/viewport.h"
#include "app/gui/widgets/action_runner.h"
#include "renderer/pick.h"
#include "renderer/tiled_image_renderer.h"

namespace cairn {

class EarthworkCache;
class Executor;
struct LayoutArea;
class NotificationList;

/// The parts of a window that tools use. All outlive the tool.
struct ToolContext {
    Document& document;
    Viewport& viewport;
    Executor& executor;
    const EarthworkCache& earthwork_cache;
    NotificationList& notifications;
    Region& section_region;
};

/// Base class of the interactive mouse tools. An instance exists only while the tool is active, and is constructed and
/// destroyed with the window's GL context current. Persistent state belongs in the `Document`. Pixel coordinates are
/// logical pixels, as for `OverlayPainter`.
class Tool {
public:
    explicit Tool(const ToolContext& context) : context_(context) {}
    Tool(const Tool&) = delete;
    Tool& operator=(const Tool&) = delete;
    virtual ~Tool() = default;

    /// Returns the usage hint, followed by the orientation note.
    std::string get_hint() const;

    /// Called on a left button press. Returning true routes the following drag to the tool instead of the camera.
    virtual bool on_press(const glm::dvec2& /*pixel*/) { return false; }
    virtual void on_drag(const glm::dvec2& /*pixel*/) {}

    /// Called when the left button is released without a drag.
    virtual void on_click(const glm::dvec2& pixel) = 0;

    /// While `is_drawing` returns true, Enter, Backspace and Escape call the three methods that follow.
    virtual bool is_drawing() const { return false; }
    virtual void finish_drawing() {}
    virtual void remove_last_point() {}
    virtual void cancel_drawing() {}

    /// Called before `draw_annotations`. Subtracts the panel's rectangle from `layout_area`.
    virtual void draw_panel(LayoutArea& layout_area, const ActionRunner& run_action) = 0;
    virtual void draw_annotations(const AnnotationRenderer& annotations,
                                  const std::optional<glm::dvec2>& pointer_position) = 0;

    /// Returns true if the panel shows a state that has changed since `draw_panel` was called.
    virtual bool is_panel_outdated() const { return false; }

protected:
    /// Maximum distance from the mouse pointer to a picked handle or point.
    static constexpr double pick_radius_pixels = 9;

    /// Returns a one-line usage hint for the current state.
    virtual std::string_view get_usage_hint() const = 0;

    /// Returns how the tool deviates from what the display suggests. Each sentence starts with a space.
    virtual std::string get_orientation_note() const { return {}; }

    /// Returns the orientation note of a tool whose shape applies to each layer's own coordinates. It includes
    /// `z_axis_note` if the data's z axis is not vertical.
    std::string make_shape_note(std::string_view z_axis_note) const;

    bool is_z_vertical() const { return std::abs(get_scene().get_level_axes()[2].z) == 1; }

    const ToolContext& get_context() const { return context_; }
    Document& get_document() const { return context_.document; }
    const Scene& get_scene() const { return context_.document.get_scene(); }
    const Markup& get_markup() const { return context_.document.get_markup(); }
    const Clip& get_clip() const { return context_.document.get_settings().filter.clip; }
    Projector get_projector() const;

    using PickFunction = decltype(&pick_pixel);

    /// The result is valid only until the scene changes.
    std::optional<PickHit> find_hit(const glm::dvec2& pixel, PickFunction pick_function = pick_pixel) const;

    /// Returns the position of the point picked at `pixel`, in the coordinates of markup.
    std::optional<glm::dvec3> snap_to_point(const glm::dvec2& pixel) const;

    /// Like `snap_to_point`, for a clip. Refuses a rotated layer with a notification, because a clip drawn there would
    /// apply elsewhere in it.
    std::optional<glm::dvec3> snap_to_clip_point(const glm::dvec2& pixel) const;

    /// Begins a panel at the top right. Must be paired with `end_side_panel`.
    static void begin_side_panel(std::string_view title, const LayoutArea& layout_area);
    static void end_side_panel(LayoutArea& layout_area);

private:
    ToolContext context_;
};

}  // namespace cairn
