#include "app/gui/actions/export_actions.h"

#include "app/gui/actions/dialogs.h"
#include "app/gui/actions/project_actions.h"
#include "app/gui/jobs/background_work.h"
#include "app/gui/state/ui_state.h"
#include "app/images/camera_path.h"
#include "loaders/formats/registry/measurement_formats.h"
#include "renderer/pick.h"

namespace cairn {
namespace {

constexpr std::array<std::string_view, 1> image_extensions{".png"};

void prompt_and_export(const ActionContext& context, const char* title, std::string_view suffix,
                       const std::optional<ProfileLine>& profile) {
    const std::filesystem::path output_path =
        prompt_save_path(context.window, title, suggest_output_path(context.document, suffix),
                         list_export_extensions(profile.has_value()));
    if (output_path.empty()) return;
    context.background_work.export_jobs.push_back(start_point_export(context.document.to_project(),
                                                                     context.document.get_scene(), profile, output_path,
                                                                     context.background_work.executor));
}

void write_frames(const ActionContext& context, std::string_view suffix, std::vector<Camera> cameras) {
    const std::filesystem::path output_path = prompt_save_path(
        context.window, "Write Numbered Frames", suggest_output_path(context.document, suffix), image_extensions);
    const std::filesystem::path first_frame_path = make_frame_path(output_path, 0, cameras.size());
    if (output_path.empty()) return;
    check_no_stale_frames(output_path, cameras.size());
    if (exists(first_frame_path) &&
        !confirm_action(context.window, first_frame_path.filename().string() + " already exists.",
                        "&Replace the Frames"))
        return;
    start_screenshot(context, output_path, std::move(cameras));
}

}  // namespace

void start_screenshot(const ActionContext& context, std::filesystem::path output_path, std::vector<Camera> cameras) {
    std::unique_ptr<ScreenshotJob>& job = context.background_work.screenshot_job;
    if (job) {
        context.ui_state.notifications.add(make_status_message("Another screenshot is in progress"));
        return;
    }
    job = std::make_unique<ScreenshotJob>(context.viewport.make_request(), context.ui_state.screenshot_options,
                                          std::move(output_path), std::move(cameras));
}

void export_points_as(const ActionContext& context) {
    if (context.document.get_scene().get_visible_trees().empty())
        throw_error(DiagnosticCode::incompatible, "no visible layer to export");
    prompt_and_export(context, "Export Points", "-export", std::nullopt);
}

void export_profile_as(const ActionContext& context) {
    if (!context.document.get_markup().get_profile())
        throw_error(DiagnosticCode::incompatible, "no profile line to export; draw one with the Profile tool");
    prompt_and_export(context, "Export Profile", "-profile", context.document.get_markup().get_profile());
}

void save_section_as(const ActionContext& context) {
    context.ui_state.requests.section_output_path = prompt_save_path(
        context.window, "Save Section", suggest_output_path(context.document, "-section"), image_extensions);
}

void export_measurements_as(const ActionContext& context) {
    if (context.document.get_markup().measurements.empty())
        throw_error(DiagnosticCode::incompatible, "no measurements to export");
    std::vector<std::string_view> extensions;
    std::ranges::transform(get_measurement_formats(), std::back_inserter(extensions), &MeasurementFormat::extension);
    const std::filesystem::path output_path = prompt_save_path(
        context.window, "Export Measurements", suggest_output_path(context.document, "-measurements"), extensions);
    if (output_path.empty()) return;
    context.background_work.export_jobs.push_back(start_measurement_export(
        context.document.to_project(), context.document.get_scene(), output_path, context.background_work.executor));
}

void save_screenshot_as(const ActionContext& context) {
    const std::filesystem::path output_path =
        prompt_save_path(context.window, "Save Screenshot", make_unique_screenshot_path(), image_extensions);
    if (!output_path.empty()) start_screenshot(context, output_path);
}

void write_turntable(const ActionContext& context) {
    const RenderRequest request = context.viewport.make_request();
    Camera camera = request.camera;
    camera.set_target_depth(pick_center_depth(context.viewport.build_frame()).value_or(camera.distance),
                            request.get_projection());
    write_frames(context, "-turn", make_turntable_path(camera, context.ui_state.screenshot_options.frame_count));
}

void write_fly_through(const ActionContext& context) {
    const Markup& markup = context.document.get_markup();
    if (markup.views.size() < 2) {
        throw_error(DiagnosticCode::incompatible, "a fly-through requires at least 2 saved views (found {})",
                    markup.views.size());
    }
    write_frames(context, "-flight",
                 make_fly_through_path(markup.get_view_cameras(context.document.get_scene()),
                                       context.ui_state.screenshot_options.frame_count));
}

}  // namespace cairn
