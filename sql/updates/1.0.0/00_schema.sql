ALTER TYPE fairshare.layout_1 RENAME TO layout_2;
