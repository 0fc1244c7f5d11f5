data "yamlfile_document" "settings" {
  path = "${path.module}/settings.yaml"
}

output "settings" {
  value = data.yamlfile_document.settings.content
}
