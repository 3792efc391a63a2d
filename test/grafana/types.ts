// What a dashboard of ours must be: Grafana's own types, with each panel's options tied to its type.
import { Dashboard, FieldConfig, Panel } from '@grafana/schema';
import * as barchart from '@grafana/schema/dist/types/raw/composable/barchart/panelcfg/x/BarChartPanelCfg_types.gen';
import * as stat from '@grafana/schema/dist/types/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen';
import * as table from '@grafana/schema/dist/types/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen';
import * as timeseries from '@grafana/schema/dist/types/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen';

// JSON has the strings that stand for the members of an enum.
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

interface PanelOf<Type, Options, Custom> extends Omit<Panel, 'type' | 'options' | 'fieldConfig'> {
  type: Type;
  description: string;
  options: Options;
  fieldConfig: {
    defaults: Omit<FieldConfig, 'custom'> & { unit: string; custom?: Custom };
    overrides: NonNullable<Panel['fieldConfig']>['overrides'];
  };
}

export type OurDashboard = Json<
  Omit<Dashboard, 'panels'> & {
    panels: Array<
      | PanelOf<'barchart', barchart.Options, barchart.FieldConfig>
      | PanelOf<'stat', stat.Options, never>
      | PanelOf<'table', table.Options, table.FieldConfig>
      | PanelOf<'timeseries', timeseries.Options, timeseries.FieldConfig>
    >;
  }
>;
