import { defineConfig } from 'daybreak-jobs';
import { backup } from './backup.js';
import { cacheRefresh } from './cache-refresh.js';
import { catalogueSync } from './catalogue-sync.js';
import { deliveryReport } from './delivery-report.js';
import { monthlyBilling } from './monthly-billing.js';
import { partnerExport } from './partner-export.js';
import { receiptSettlement } from './receipt-settlement.js';
import { retryNotifications } from './retry-notifications.js';
import { revenue } from './revenue.js';
import { searchIndex } from './search-index.js';
import { tempCleanUp } from './temp-clean-up.js';

export default defineConfig({
  name: 'shop-jobs',
  timeZone: 'Europe/Paris',
  jobs: {
    backup,
    cacheRefresh,
    catalogueSync,
    deliveryReport,
    monthlyBilling,
    partnerExport,
    receiptSettlement,
    retryNotifications,
    revenue,
    searchIndex,
    tempCleanUp,
  },
});
