#include "app/gui/actions/color_actions.h"

#include "app/engine/document/document.h"
#include "app/engine/settings/category_csv.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/state/viewport.h"
#include "octree/core/error.h"
#include "renderer/color/legend.h"

#include <QFileDialog>

namespace cairn {

void load_category_table(const ActionContext& context) {
    const QString path = QFileDialog::getOpenFileName(&context.window, "Load Names and Colors", {},
                                                      "Tables (*.csv *.tsv *.txt);;All files (*)");
    if (path.isEmpty()) return;
    Settings settings = context.document.get_settings();
    constexpr std::string_view error_context = "cannot load the names and colors";
    context.ui_state.notifications.remove_by_context(error_context);
    try {
        settings.category_table = read_category_csv(path.toStdString());
    } catch (const std::exception& error) {
        context.ui_state.notifications.add(to_diagnostic(error).with_context(error_context));
        return;
    }
    const std::optional<Legend> legend = make_legend(context.document.get_scene().get_styled_trees(),
                                                     context.viewport.make_request().get_color_scheme());
    settings.category_table.attribute = legend ? legend->attribute : "";
    context.document.execute(SetSettings{std::move(settings)});
}

}  // namespace cairn
