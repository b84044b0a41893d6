{ Learn a tree from a term file, and print it.

    fpc id3.pas
    ./id3 [--classify] TABLE

  TABLE may be - for standard input. With --classify, the class that the tree
  gives to each example follows the tree. }
program id3;

{$mode objfpc}{$H+}

uses
  SysUtils, learning, reading, tables, trees, writing;

procedure run(const file_name: string; with_classes: Boolean);
var
  table: TTable;
  tree: PNode;
  example: TExample;
begin
  table := read_table(file_name);
  tree := buildtree(table.schema, table.examples);
  try
    write_tree(table, tree, '');
    WriteLn('.');
    if with_classes then
      for example in table.examples do
        WriteLn('class(', class_text(table, classify(tree, example)), ').');
  finally
    free_tree(tree);
  end;
end;

procedure give_up(const reason: string);
begin
  WriteLn(StdErr, 'id3: ', reason);
  ExitCode := 2;
end;

var
  with_classes: Boolean;
begin
  with_classes := ParamStr(1) = '--classify';
  try
    if ParamCount <> 1 + Ord(with_classes) then
      give_up('usage: id3 [--classify] TABLE')
    else if ParamStr(ParamCount) = '-' then
      run('', with_classes)
    else
      run(ParamStr(ParamCount), with_classes);
  except
    on error: Exception do
      give_up(error.Message);
  end;
end.
